"""Uses `terashift serve` through Amazon's redshift_connector. Its argument is the port."""

import os
import sys
from datetime import UTC, date, datetime, time
from decimal import Decimal

import redshift_connector


def main() -> None:
    connection = redshift_connector.connect(
        host="127.0.0.1",
        port=int(sys.argv[1]),
        database="dev",
        user="awsuser",
        password=os.environ["PGPASSWORD"],
        ssl=False,
    )
    cursor = connection.cursor()
    cursor.execute(
        "CREATE TABLE sale (id BIGINT, name VARCHAR(20), amount DECIMAL(9,2), share FLOAT8,"
        " is_paid BOOLEAN, due DATE, opens TIME, made TIMESTAMP, sent TIMESTAMPTZ)"
    )
    made = datetime(2024, 3, 5, 10, 30, 0, 250000)
    sale = [7, "O'Hara \\ é", Decimal("-12.50"), 0.25, True, date(2024, 3, 5), time(9, 15), made]
    sale.append(made.replace(tzinfo=UTC))
    for row in (sale, [None] * len(sale)):
        cursor.execute("INSERT INTO sale VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)", row)
        assert cursor.rowcount == 1
    connection.commit()

    cursor.execute(
        "SELECT * FROM sale WHERE id > %s AND due = %s AND amount < %s LIMIT %s",
        (6.5, date(2024, 3, 5), Decimal("-12.499"), 5),
    )
    found = cursor.fetchall()
    assert found == (sale,), found

    cursor.execute(
        "CREATE PROCEDURE add_fee(fee DECIMAL(9,2), total OUT DECIMAL(9,2)) AS $$ BEGIN"
        " UPDATE sale SET amount = amount + fee; SELECT SUM(amount) INTO total FROM sale;"
        " END; $$ LANGUAGE plpgsql"
    )
    cursor.execute("CALL add_fee(%s)", (Decimal("2.25"),))
    assert cursor.fetchone() == [Decimal("-10.25")]
    connection.rollback()

    cursor.execute("DECLARE amounts CURSOR FOR SELECT amount FROM sale ORDER BY id")
    cursor.execute("FETCH ALL FROM amounts")
    assert cursor.fetchall() == ([Decimal("-12.50")], [None])

    cursor.execute(
        "CREATE VIEW late AS SELECT name, amount FROM public.sale WITH NO SCHEMA BINDING"
    )
    assert cursor.get_catalogs() == (["dev"],)
    assert cursor.get_schemas(schema_pattern="pub%") == (["public", "dev"],)
    for schema in (None, "public"):
        tables = cursor.get_tables(schema_pattern=schema)
        assert [table[2:4] for table in tables] == [["sale", "TABLE"], ["late", "VIEW"]], tables
        columns = cursor.get_columns(None, schema, "sale", "amount")
        assert [column[2:9] for column in columns] == [
            ["sale", "amount", 2, "numeric", 9, None, 2]
        ], columns
    columns = cursor.get_columns(None, "public", "late")
    assert [(column[3], column[6]) for column in columns] == [("name", 20), ("amount", 9)], columns
    print("ok")


if __name__ == "__main__":
    main()

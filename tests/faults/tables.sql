CREATE MULTISET TABLE shop.item (
    item_id INTEGER NOT NULL,
    title VARCHAR(10) CHARACTER SET UNICODE,
    grade CHAR(2),
    sku VARCHAR(8) CASESPECIFIC,
    price DECIMAL(9,2) COMPRESS,
    stock BIGINT,
    added DATE
) UNIQUE PRIMARY INDEX (item_id);

CREATE MULTISET TABLE shop.feed (item_id INTEGER, tag VARCHAR(12), seen DATE) PRIMARY INDEX (item_id);

CREATE SET TABLE shop.tagged (item_id INTEGER, tag VARCHAR(12)) PRIMARY INDEX (item_id);

CREATE MULTISET TABLE shop.latest (item_id INTEGER NOT NULL, tag VARCHAR(3)) UNIQUE PRIMARY INDEX (item_id);

CREATE MULTISET TABLE shop.counted (item_id INTEGER, amount BIGINT CHECK (amount >= 0)) PRIMARY INDEX (item_id);

-- Teradata's sys_calendar.calendar: each day from 1900 through 2100. Weeks begin on Sunday, and the
-- days before the first Sunday of a month or year are its week 0.
CREATE OR REPLACE VIEW terashift.calendar AS
WITH days AS (
    SELECT DATE '1900-01-01' + (high.n * 2000 + low.n) AS calendar_date
    FROM terashift.numbers AS high, terashift.numbers AS low
    WHERE high.n < 37
), parts AS (
    SELECT
        calendar_date,
        CAST(EXTRACT(dow FROM calendar_date) AS INTEGER) + 1 AS day_of_week,
        CAST(EXTRACT(day FROM calendar_date) AS INTEGER) AS day_of_month,
        CAST(EXTRACT(doy FROM calendar_date) AS INTEGER) AS day_of_year,
        calendar_date - DATE '1900-01-01' + 1 AS day_of_calendar,
        CAST(EXTRACT(month FROM calendar_date) AS INTEGER) AS month_of_year,
        CAST(EXTRACT(year FROM calendar_date) AS INTEGER) AS year_of_calendar
    FROM days
    WHERE calendar_date <= DATE '2100-12-31'
)
SELECT
    calendar_date,
    day_of_week,
    day_of_month,
    day_of_year,
    day_of_calendar,
    (day_of_month + 6) / 7 AS weekday_of_month,
    (day_of_month - day_of_week + 7) / 7 AS week_of_month,
    (day_of_year - day_of_week + 7) / 7 AS week_of_year,
    (day_of_calendar - day_of_week + 7) / 7 AS week_of_calendar,
    (month_of_year - 1) % 3 + 1 AS month_of_quarter,
    month_of_year,
    (year_of_calendar - 1900) * 12 + month_of_year AS month_of_calendar,
    (month_of_year + 2) / 3 AS quarter_of_year,
    (year_of_calendar - 1900) * 4 + (month_of_year + 2) / 3 AS quarter_of_calendar,
    year_of_calendar
FROM parts;

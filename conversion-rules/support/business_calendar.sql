-- Teradata's sys_calendar.BusinessCalendar under its default calendar, in which every day is a
-- business day.
CREATE OR REPLACE VIEW terashift.business_calendar AS
WITH starts AS (
    SELECT
        c.*,
        calendar_date - day_of_week + 1 AS WeekBegin,
        calendar_date - day_of_month + 1 AS MonthBegin,
        CAST(DATE_TRUNC('quarter', calendar_date) AS DATE) AS QuarterBegin,
        calendar_date - day_of_year + 1 AS YearBegin
    FROM terashift.calendar AS c
), bounds AS (
    SELECT
        s.*,
        WeekBegin + 6 AS WeekEnd,
        LAST_DAY(calendar_date) AS MonthEnd,
        CAST(DATEADD(month, 3, QuarterBegin) AS DATE) - 1 AS QuarterEnd,
        CAST(DATEADD(year, 1, YearBegin) AS DATE) - 1 AS YearEnd
    FROM starts AS s
)
SELECT
    b.*,
    (WeekBegin - QuarterBegin + 7) / 7 AS week_of_quarter,
    1 AS IsBusinessDay,
    WeekBegin AS BusinessWeekBegin,
    WeekEnd AS BusinessWeekEnd,
    MonthBegin AS BusinessMonthBegin,
    MonthEnd AS BusinessMonthEnd,
    QuarterBegin AS BusinessQuarterBegin,
    QuarterEnd AS BusinessQuarterEnd,
    YearBegin AS BusinessYearBegin,
    YearEnd AS BusinessYearEnd
FROM bounds AS b;

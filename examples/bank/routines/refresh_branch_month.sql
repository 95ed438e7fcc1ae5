-- Recomputes the month that holds a day.
REPLACE MACRO bank_mart.refresh_branch_month (any_dt DATE) AS (
  DELETE FROM bank_mart.branch_month
  WHERE month_start = :any_dt - EXTRACT(DAY FROM :any_dt) + 1;

  INSERT INTO bank_mart.branch_month (branch_id, month_start, txn_cnt, net_amt)
  SEL a.branch_id, t.txn_dt - EXTRACT(DAY FROM t.txn_dt) + 1, COUNT(*), SUM(t.amount)
  FROM bank_dw.account_txn t
  JOIN bank_dw.account a ON a.account_id = t.account_id
  WHERE t.txn_dt - EXTRACT(DAY FROM t.txn_dt) = :any_dt - EXTRACT(DAY FROM :any_dt)
  GROUP BY 1, 2;
);

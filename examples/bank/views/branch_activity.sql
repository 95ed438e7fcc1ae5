REPLACE VIEW bank_vw.branch_activity AS
SEL r.region_nm
  , b.branch_id
  , t.txn_dt - EXTRACT(DAY FROM t.txn_dt) + 1 AS month_start
  , COUNT(*) AS txn_cnt
  , SUM(t.amount) AS net_amt
FROM bank_dw.account_txn t
JOIN bank_dw.account a ON a.account_id = t.account_id
JOIN bank_ref.branch b ON b.branch_id = a.branch_id
JOIN bank_ref.region r ON r.region_id = b.region_id
WHERE t.txn_dt >= DATE '2024-01-01'
GROUP BY 1, 2, 3;

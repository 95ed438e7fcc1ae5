REPLACE VIEW bank_vw.account_statement AS
LOCKING ROW FOR ACCESS
SEL t.account_id
  , t.txn_id
  , t.txn_dt (FORMAT 'DD/MM/YYYY') (CHAR(10)) AS posted_on
  , y.txn_type_nm
  , t.amount - ZEROIFNULL(t.fee_amt) AS net_amt
  , SUM(net_amt) OVER (PARTITION BY t.account_id ORDER BY t.txn_dt, t.txn_id
                       ROWS UNBOUNDED PRECEDING) AS running_amt
FROM bank_dw.account_txn t
JOIN bank_ref.txn_type y ON y.txn_type_cd = t.txn_type_cd;

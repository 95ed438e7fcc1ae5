REPLACE VIEW bank_vw.channel_mix AS
SELECT d.fiscal_period,
       c.channel_nm,
       COUNT(*) AS txn_cnt,
       SUM(COUNT(*)) OVER (PARTITION BY d.fiscal_period) AS period_cnt
FROM bank_dw.account_txn t,
     bank_ref.channel c,
     bank_ref.business_day d
WHERE c.channel_cd = t.channel_cd
  AND d.cal_dt = t.txn_dt
  AND d.is_holiday ^= 'Y'
GROUP BY d.fiscal_period, c.channel_nm;

REPLACE VIEW bank_vw.card_spend AS
LOCKING ROW FOR ACCESS
SEL c.account_id
  , m.mcc
  , SUM(u.amount) AS spent_amt
  , COUNT(*) AS auth_cnt
  , spent_amt / auth_cnt AS mean_amt
FROM bank_dw.card_auth u
JOIN bank_dw.card c ON c.card_id = u.card_id
JOIN bank_dw.merchant m ON m.merchant_id = u.merchant_id
WHERE u.response_cd = '00'
  AND u.auth_dt BETWEEN DATE '2024-01-01' AND DATE '2024-12-31'
GROUP BY 1, 2;

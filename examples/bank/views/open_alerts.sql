REPLACE VIEW bank_vw.open_alerts AS
SEL a.alert_id, c.full_nm, k.risk_tier, a.score
FROM bank_dw.aml_alert a
JOIN bank_dw.customer c ON c.customer_id = a.customer_id
JOIN bank_ref.country k ON k.country_cd = c.country_cd
WHERE a.state_cd = 'open' -- the column ignores case
  AND a.score > 50;

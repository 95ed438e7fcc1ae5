-- The latest change wins; the higher id breaks a tie.
REPLACE VIEW bank_vw.current_address AS
LOCKING ROW FOR ACCESS
SEL customer_id, street, city, post_cd
FROM bank_dw.address
QUALIFY ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY changed_ts DESC, address_id DESC) = 1;

-- Each change of segment, with the segment before it.
REPLACE VIEW bank_vw.segment_moves AS
SEL customer_id
  , valid_from
  , MAX(segment_cd) OVER (PARTITION BY customer_id ORDER BY valid_from
                          ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING) AS old_segment_cd
  , segment_cd AS new_segment_cd
FROM bank_dw.customer_history
QUALIFY old_segment_cd IS NULL OR old_segment_cd <> new_segment_cd;

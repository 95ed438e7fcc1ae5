CREATE MULTISET TABLE tpcds.store_returns, NO FALLBACK
(
    sr_returned_date_sk   INTEGER,
    sr_return_time_sk     INTEGER,
    sr_item_sk            INTEGER NOT NULL,
    sr_customer_sk        INTEGER,
    sr_cdemo_sk           INTEGER,
    sr_hdemo_sk           INTEGER,
    sr_addr_sk            INTEGER,
    sr_store_sk           INTEGER,
    sr_reason_sk          INTEGER,
    sr_ticket_number      BIGINT NOT NULL,
    sr_return_quantity    INTEGER,
    sr_return_amt         DECIMAL(7,2),
    sr_return_tax         DECIMAL(7,2),
    sr_return_amt_inc_tax DECIMAL(7,2),
    sr_fee                DECIMAL(7,2),
    sr_return_ship_cost   DECIMAL(7,2),
    sr_refunded_cash      DECIMAL(7,2),
    sr_reversed_charge    DECIMAL(7,2),
    sr_store_credit       DECIMAL(7,2),
    sr_net_loss           DECIMAL(7,2)
)
PRIMARY INDEX (sr_item_sk, sr_ticket_number)
PARTITION BY RANGE_N(sr_returned_date_sk BETWEEN 2450815 AND 2453005 EACH 30, NO RANGE OR UNKNOWN)
UNIQUE INDEX (sr_item_sk, sr_ticket_number);

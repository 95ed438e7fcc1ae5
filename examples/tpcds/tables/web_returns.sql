CREATE MULTISET TABLE tpcds.web_returns, NO FALLBACK
(
    wr_returned_date_sk      INTEGER,
    wr_returned_time_sk      INTEGER,
    wr_item_sk               INTEGER NOT NULL,
    wr_refunded_customer_sk  INTEGER,
    wr_refunded_cdemo_sk     INTEGER,
    wr_refunded_hdemo_sk     INTEGER,
    wr_refunded_addr_sk      INTEGER,
    wr_returning_customer_sk INTEGER,
    wr_returning_cdemo_sk    INTEGER,
    wr_returning_hdemo_sk    INTEGER,
    wr_returning_addr_sk     INTEGER,
    wr_web_page_sk           INTEGER,
    wr_reason_sk             INTEGER,
    wr_order_number          BIGINT NOT NULL,
    wr_return_quantity       INTEGER,
    wr_return_amt            DECIMAL(7,2),
    wr_return_tax            DECIMAL(7,2),
    wr_return_amt_inc_tax    DECIMAL(7,2),
    wr_fee                   DECIMAL(7,2),
    wr_return_ship_cost      DECIMAL(7,2),
    wr_refunded_cash         DECIMAL(7,2),
    wr_reversed_charge       DECIMAL(7,2),
    wr_account_credit        DECIMAL(7,2),
    wr_net_loss              DECIMAL(7,2)
)
PRIMARY INDEX (wr_item_sk, wr_order_number)
PARTITION BY RANGE_N(wr_returned_date_sk BETWEEN 2450815 AND 2453005 EACH 30, NO RANGE OR UNKNOWN)
UNIQUE INDEX (wr_item_sk, wr_order_number);

CREATE MULTISET TABLE tpcds.inventory, NO FALLBACK
(
    inv_date_sk          INTEGER NOT NULL,
    inv_item_sk          INTEGER NOT NULL,
    inv_warehouse_sk     INTEGER NOT NULL,
    inv_quantity_on_hand INTEGER
)
UNIQUE PRIMARY INDEX (inv_date_sk, inv_item_sk, inv_warehouse_sk)
PARTITION BY RANGE_N(inv_date_sk BETWEEN 2450815 AND 2453005 EACH 30, NO RANGE OR UNKNOWN);

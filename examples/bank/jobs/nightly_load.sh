#!/bin/bash
# Usage: nightly_load.sh YYYY-MM-DD
# Exit codes: 0 loaded, 4 no new postings, 8 failed and logged, 12 a feed or the export failed.
RUN_DATE=$1
cd "$(dirname "$0")" || exit 12

fastload < load_customers.fl || exit 12
tbuild -f load_postings.tpt || exit 12

bteq <<EOF
.LOGON tdprod/etl_user,\$tdwallet(etl_password);

CALL bank_dw.apply_customer_changes(DATE '$RUN_DATE');
.IF ERRORCODE <> 0 THEN .GOTO failed

BT;
INSERT INTO bank_dw.account_txn (txn_id, account_id, txn_dt, txn_type_cd, amount, narrative)
SEL txn_id, account_id, txn_dt, txn_type_cd, amount, narrative
FROM bank_stg.posting_in p
WHERE NOT EXISTS (SEL 1 FROM bank_dw.account_txn t WHERE t.txn_id = p.txn_id);
.IF ERRORCODE <> 0 THEN .GOTO failed
.IF ACTIVITYCOUNT = 0 THEN .GOTO nothing_new

EXEC bank_mart.refresh_branch_month(DATE '$RUN_DATE');
.IF ERRORCODE <> 0 THEN .GOTO failed

INSERT INTO bank_stg.load_log VALUES (DATE '$RUN_DATE', 'loaded');
ET;
.QUIT

.LABEL nothing_new
ROLLBACK;
INSERT INTO bank_stg.load_log VALUES (DATE '$RUN_DATE', 'nothing new');
.QUIT 4

.LABEL failed
INSERT INTO bank_stg.load_log VALUES (DATE '$RUN_DATE', 'failed');
.QUIT 8
EOF
status=$?
[ $status -eq 0 ] || exit $status

fexp <<'EOF' || exit 12
.LOGTABLE bank_stg.branch_month_log;
.LOGON tdprod/etl_user,$tdwallet(etl_password);
.BEGIN EXPORT SESSIONS 2;
.EXPORT OUTFILE /data/out/branch_month.txt MODE RECORD FORMAT TEXT;
SELECT CAST(branch_id AS CHAR(6)),
       CAST(CAST(month_start AS FORMAT 'YYYY-MM-DD') AS CHAR(10)),
       CAST(net_amt AS CHAR(12))
FROM bank_mart.branch_month
ORDER BY month_start, branch_id;
.END EXPORT;
.LOGOFF;
EOF

-- Branches, open and closed.
CREATE SET TABLE bank_ref.branch ,FALLBACK ,
     NO BEFORE JOURNAL,
     NO AFTER JOURNAL,
     CHECKSUM = DEFAULT,
     DEFAULT MERGEBLOCKRATIO,
     MAP = TD_MAP1
     (
      branch_id INTEGER NOT NULL,
      branch_nm VARCHAR(60) CHARACTER SET UNICODE NOT CASESPECIFIC NOT NULL,
      region_id SMALLINT NOT NULL,
      opened_dt DATE FORMAT 'YYYY-MM-DD',
      closed_dt DATE FORMAT 'YYYY-MM-DD' COMPRESS)
UNIQUE PRIMARY INDEX ( branch_id )
INDEX ( region_id );

/* Small code tables, kept by hand. */
DATABASE bank_ref;

CREATE SET TABLE country (
    country_cd CHAR(2) NOT NULL,
    country_nm VARCHAR(60) CHARACTER SET UNICODE NOT NULL,
    risk_tier  BYTEINT NOT NULL DEFAULT 1 -- 1 low, 3 high
) UNIQUE PRIMARY INDEX (country_cd);

CREATE SET TABLE currency (
    currency_cd CHAR(3) NOT NULL,
    currency_nm VARCHAR(40) NOT NULL,
    minor_units BYTEINT NOT NULL DEFAULT 2
) UNIQUE PRIMARY INDEX (currency_cd);

CREATE SET TABLE channel (
    channel_cd CHAR(3) NOT NULL,
    channel_nm VARCHAR(30) NOT NULL,
    is_digital CHAR(1) NOT NULL CHECK (is_digital IN ('Y', 'N'))
) UNIQUE PRIMARY INDEX (channel_cd);

CREATE SET TABLE txn_type (
    txn_type_cd CHAR(4) NOT NULL,
    txn_type_nm VARCHAR(40) NOT NULL,
    dr_cr_ind   CHAR(1) NOT NULL COMPRESS ('D', 'C')
) UNIQUE PRIMARY INDEX (txn_type_cd);

CREATE SET TABLE segment (
    segment_cd CHAR(3) NOT NULL,
    segment_nm VARCHAR(30) NOT NULL
) UNIQUE PRIMARY INDEX (segment_cd);

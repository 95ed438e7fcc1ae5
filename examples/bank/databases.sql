CREATE DATABASE bank_ref FROM bank_admin AS PERM = 5e9;
CREATE DATABASE bank_dw FROM bank_admin AS PERM = 8e12, SPOOL = 2e12, FALLBACK;
CREATE DATABASE bank_mart FROM bank_admin AS PERM = 5e11;
CREATE DATABASE bank_stg FROM bank_admin AS PERM = 2e11, NO FALLBACK;
CREATE DATABASE bank_vw FROM bank_admin AS PERM = 0;

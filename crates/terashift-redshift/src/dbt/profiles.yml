# Under `prod`, models are built in their own schemas. Under `dev`, each schema's name starts with `dbt_`.
warehouse:
  target: dev
  outputs:
    dev: &connection
      type: redshift
      host: "{{ env_var('REDSHIFT_HOST', '') }}"
      port: "{{ env_var('REDSHIFT_PORT', '5439') | int }}"
      dbname: "{{ env_var('REDSHIFT_DATABASE', 'dev') }}"
      user: "{{ env_var('REDSHIFT_USER', '') }}"
      password: "{{ env_var('DBT_ENV_SECRET_REDSHIFT_PASSWORD', '') }}"
      sslmode: verify-full
      schema: dbt
      threads: 4
    prod: *connection

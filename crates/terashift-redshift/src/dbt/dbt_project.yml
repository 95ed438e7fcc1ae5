name: warehouse
profile: warehouse
require-dbt-version: ">=1.10.5"

flags:
  require_generic_test_arguments_property: true
  send_anonymous_usage_stats: false

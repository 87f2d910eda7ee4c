// Asking DuckDB for these takes 80 ms, so they are written out. A test compares them with its catalogue.

const names = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

export const AGGREGATE_FUNCTIONS = names(`
  any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last arg_min
  arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor bitstring_agg bool_and bool_or
  combine_aggr corr count count_if count_star countif covar_pop covar_samp decimal_average entropy favg first fsum
  group_concat histogram histogram_exact kahan_sum kurtosis kurtosis_pop last list listagg lttb mad max max_by mean median
  min min_by mode product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2
  regr_slope regr_sxx regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum
  sum_no_overflow sumkahan var_pop var_samp variance variant_group_object`);

/** Those that may give another answer when called again. */
export const VOLATILE_FUNCTIONS = names(`
  current_connection_id current_query current_query_id current_transaction_id currval error gen_random_uuid nextval random
  setseed setval sleep_ms stats uuid uuidv4 uuidv7 vector_type write_log`);

/** Those of them that draw at random. A step that calls one is stored, so that every action sees the same draws. */
export const DRAWING_FUNCTIONS = names("gen_random_uuid random uuid uuidv4 uuidv7");

/** Macros that stand for an aggregate. */
export const AGGREGATE_MACROS = names(`
  geomean geometric_mean json_group_array json_group_object json_group_structure variant_group_array wavg weighted_avg`);

/** Those that make several rows of one. */
export const GENERATING_FUNCTIONS = names("generate_subscripts regexp_split_to_table unlist unnest");

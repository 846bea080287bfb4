package registry

// The names that SHOW FUNCTIONS lists in Presto 0.284, other than the geospatial ones. Whoever writes one means it.
const (
	prestoWindowFunctions = `
	cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank row_number`
	prestoLambdaFunctions = `
	all_keys_match all_match any_keys_match any_match any_values_match array_max_by array_min_by filter find_first
	find_first_index map_filter map_zip_with no_keys_match no_values_match none_match reduce reduce_agg transform
	transform_keys transform_values zip_with`
	prestoJSONFunctions = `
	is_json_scalar json_array_contains json_array_get json_array_length json_extract json_extract_scalar json_format
	json_parse json_size`
	prestoOtherFunctions = `
	abs acos approx_distinct approx_most_frequent approx_percentile approx_set arbitrary array_agg array_average
	array_cum_sum array_distinct array_dupes array_duplicates array_except array_frequency array_has_dupes
	array_has_duplicates array_intersect array_join array_max array_min array_normalize array_position array_remove
	array_sort array_sort_desc array_sum array_top_n array_union arrays_overlap asin atan atan2 avg bar beta_cdf
	binomial_cdf bit_count bitwise_and bitwise_and_agg bitwise_arithmetic_shift_right bitwise_left_shift
	bitwise_logical_shift_right bitwise_not bitwise_or bitwise_or_agg bitwise_right_shift bitwise_right_shift_arithmetic
	bitwise_shift_left bitwise_xor bitwise_xor_agg bool_and bool_or cardinality cauchy_cdf cbrt ceil ceiling checksum
	chi_squared_cdf chr classification_fall_out classification_miss_rate classification_precision classification_recall
	classification_thresholds codepoint color combinations concat contains corr cos cosh cosine_similarity count count_if
	covar_pop covar_samp crc32 current_date current_time current_timestamp current_timezone date date_add date_diff
	date_format date_parse date_trunc day day_of_month day_of_week day_of_year degrees differential_entropy dow doy e
	element_at empty_approx_set ends_with entropy enum_key every exp f_cdf flatten floor fnv1_32 fnv1_64 fnv1a_32 fnv1a_64
	format_datetime from_base from_base32 from_base64 from_base64url from_big_endian_32 from_big_endian_64 from_hex
	from_ieee754_32 from_ieee754_64 from_iso8601_date from_iso8601_timestamp from_unixtime from_utf8 gamma_cdf
	geometric_mean greatest hamming_distance hash_counts histogram hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512 hour infinity
	intersection_cardinality inverse_beta_cdf inverse_binomial_cdf inverse_cauchy_cdf inverse_chi_squared_cdf inverse_f_cdf
	inverse_gamma_cdf inverse_laplace_cdf inverse_normal_cdf inverse_poisson_cdf inverse_weibull_cdf ip_prefix ip_subnet_max
	ip_subnet_min ip_subnet_range is_finite is_infinite is_nan is_subnet_of jaccard_index key_sampling_percent
	khyperloglog_agg kurtosis laplace_cdf last_day_of_month least length levenshtein_distance ln localtime localtimestamp
	log10 log2 lower lpad ltrim make_set_digest map map_agg map_concat map_entries map_from_entries map_keys map_normalize
	map_remove_null_values map_subset map_top_n map_top_n_keys map_top_n_values map_union map_union_sum map_values max
	max_by md5 merge merge_hll merge_khll merge_set_digest millisecond min min_by minute mod month multimap_agg
	multimap_from_entries murmur3_x64_128 nan ngrams noisy_avg_gaussian noisy_count_gaussian noisy_count_if_gaussian
	noisy_sum_gaussian normal_cdf normalize now numeric_histogram parse_datetime parse_duration parse_presto_data_size pi
	poisson_cdf pow power qdigest_agg quantile_at_value quarter radians rand random regexp_extract regexp_extract_all
	regexp_like regexp_replace regexp_split regr_intercept regr_slope reidentification_potential remove_nulls render repeat
	replace replace_first reverse rgb round rpad rtrim scale_qdigest second secure_rand secure_random sequence set_agg
	set_union sha1 sha256 sha512 shuffle sign sin skewness slice split split_part split_to_map split_to_multimap
	spooky_hash_v2_32 spooky_hash_v2_64 sqrt starts_with stddev stddev_pop stddev_samp strpos strrpos substr sum tan tanh
	tdigest_agg timezone_hour timezone_minute to_base to_base32 to_base64 to_base64url to_big_endian_32 to_big_endian_64
	to_hex to_ieee754_32 to_ieee754_64 to_iso8601 to_milliseconds to_unixtime to_utf8 trail trim trim_array truncate typeof
	uniqueness_distribution upper url_decode url_encode url_extract_fragment url_extract_host url_extract_parameter
	url_extract_path url_extract_port url_extract_protocol url_extract_query uuid value_at_quantile values_at_quantiles
	var_pop var_samp variance week week_of_year weibull_cdf width_bucket wilson_interval_lower wilson_interval_upper
	word_stem xxhash64 year year_of_week yow zip`
)

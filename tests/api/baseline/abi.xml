<abi-corpus version="2.1">
<elf-variable-symbols>
<elf-symbol name="abi_yk_activation" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_argument" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_array_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_arrow_set_helper" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_input" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_kind" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_model" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_model_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_model_load" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_model_save" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_output" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_predict" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bayes_train" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_borrow" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_create" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_create_lazy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_describe" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_info" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_pin" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_release" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_retain" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_block_unpin" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_bound_kind" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_all_gather" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_barrier" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_broadcast" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_call" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_gather" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_has_room" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_receive" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_send" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_channel_send_block" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_read_stats" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_remove" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_request" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_root" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_set_interval" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_checkpoint_stats" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_alive" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_fail" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_host" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_join" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_leave" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_node" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_rank" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_size" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_cluster_survives" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_collect_matches" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_collect_predictions" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_column_info" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_commit_mode" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_corpus_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_corpus_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_corpus_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_corpus_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_csr" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_block" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_block_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_block_rows" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_borrow" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_column" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_columns" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_feature_names" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_file" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_file_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_from_blocks" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_gather" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_gather_targets" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_gather_text" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_has" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_holders" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_is_here" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_list_files" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_locate" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_name" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_rows" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_source_row_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_source_rows" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_target_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dataset_target_names" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_datum" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dedup_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dedup_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dedup_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dedup_sink" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_dedup_summary" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_info" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_kind" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_list_absence" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_list_at" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_list_create" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_list_destroy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_stats" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_device_traits" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_emitter_emit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_emitter_emit_spans" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_destroy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_joules" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_read" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_start" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_energy_stop" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_error_message" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_error_set" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_extent" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_extent_of" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_field" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_file_info" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_cpu_seconds" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_device" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_means" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_read_device" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_rule" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_start" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_governor_stop" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_array" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_dataset" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_kernel" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_records" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_sink" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_add_source" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_chain" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_cluster" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_connect" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_create" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_create_local" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_destroy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_feed_back" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_resume" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graph_runtime" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graphs_are_local" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_graphs_set_local" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_grid" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_grid_over" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_header" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_indexing" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_isa_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_isa_name" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_job_enter" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_job_name" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_append" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_clear" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_due" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_enter" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_entered" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_expect" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_expect_bytes" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_expect_matrix" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_expect_rows" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_finish" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_get" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_put" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_replay" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_resumed" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_journal_save" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_argument" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_code" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_grid" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_operator" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_role" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kernel_work" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_key_batch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_key_batch_emit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_key_batch_emit_span" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_key_to_number" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_fit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_init" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_model" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_model_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_model_load" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_model_save" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_predict" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_round" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_kmeans_transform" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_knn_classify" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_knn_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_knn_regress" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_knn_search" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_language" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_lease_add" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_lease_advance" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_lease_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_leased_job" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_leased_round" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_leases_announce" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_leases_round" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_leases_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_loader" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mapreduce" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mapreduce_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_match_sink" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_matches" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_memory_alloc" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_memory_available" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_memory_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_memory_limit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_merge_mode" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_message" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_message_kind" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_message_level" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_message_release" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_metric" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_missing" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_columns" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_epoch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_layer" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_model" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_model_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_model_load" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_model_save" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_moments" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_outputs" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_predict" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_mlp_train" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_native" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_native_buffer" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_needs" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_set_ranks" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_set_side" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_set_splits" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_set_state" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_side" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_node_splits" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_number_to_key" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_number_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_operator" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_operator_mode" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_optimizer" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_parameter_spec" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_parameter_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_destroy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_draw" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_fact" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_fact_at" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_list_files" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_load" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_operator_at" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_pipeline_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_plugin" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_plugin_note" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_port_spec" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_port_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_power_sample" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_power_scope" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_prediction_sink" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_predictions" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_program" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_progress" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_quoting" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_ranks" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record_batch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record_field" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record_format" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record_schema" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_record_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_records_field" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_records_text" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_reduction_emit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_reduction_next" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_reduction_partition" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_result_arrays" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_route" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_row_groups" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_row_pairs" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_cancel" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_cluster" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_create" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_destroy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_in_step" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_lanes" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_memory" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_mtbf" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_named_devices" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_policy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_poll_progress" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_read_device" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_read_stats" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_report" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_resume" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_say" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_set_in_step" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_stats" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_runtime_uses_cpu" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_scaling" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_shape" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_similar_dense" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_similar_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_similar_sparse" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_similarity" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_similarity_name" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_class" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_classify" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_classify_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_map" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_map_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_model_free" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_model_load" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_model_save" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_tile" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_train" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_slide_train_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_span" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_span_footprint" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_span_part" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_block" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_block_count" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_borrow" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_close" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_describe" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_fields" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_from_dataset" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_info" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_open" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_recognize" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sparse_view" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_state_get" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_state_get_block" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_state_put" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_state_put_block" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_status" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_status_text" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_columns" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_flag" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_integer" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_number" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_refuse" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_seed" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_set_columns" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_text" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_texts" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_step_type" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_alloc" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_call" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_copy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_fill" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_gather" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_launch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_mark" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_read" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_release" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_room" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_send" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_shape" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_traits" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_wait" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_stream_write" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sum" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sum_device" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sum_round" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sum_run" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_sum_run_local" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_table_options" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_check" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_copy" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_cursor" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_device" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_emit" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_emit_span" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_end_stream" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_event" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_fetch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_forward" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_index" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_input" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_input_data" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_input_port" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_local" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_next" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_output" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_routed" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_scratch" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_scratch_bytes" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_send_port" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_side" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_side_data" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_stream" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_task_yield" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_term" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_text_range" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_variant" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/>
<elf-symbol name="abi_yk_version" size="8" type="object-type" binding="global-binding" visibility="default-visibility" is-defined="yes"/></elf-variable-symbols>
<abi-instr address-size="64" path="probe.c" language="LANG_C11">
<type-decl name="bool" size-in-bits="8" id="c894953d"/>
<type-decl name="char" size-in-bits="8" id="a84c031d"/>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="8" id="89feb1ec">
<subrange length="1" type-id="f0981eeb" id="52f813b4"/></array-type-def>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="1600" id="ed3da487">
<subrange length="200" type-id="f0981eeb" id="53119c2f"/></array-type-def>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="160" id="664ac0b7">
<subrange length="20" type-id="f0981eeb" id="fdca39cf"/></array-type-def>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="256" id="16dc656a">
<subrange length="32" type-id="f0981eeb" id="ae5bde82"/></array-type-def>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="512" id="59daf3ef">
<subrange length="64" type-id="f0981eeb" id="b10be967"/></array-type-def>
<array-type-def dimensions="1" type-id="a84c031d" size-in-bits="64" id="8e100159">
<subrange length="8" type-id="f0981eeb" id="56e0c0b1"/></array-type-def>
<array-type-def dimensions="1" type-id="80f4b756" size-in-bits="640" id="79e99ba1">
<subrange length="10" type-id="f0981eeb" id="487da03a"/></array-type-def>
<array-type-def dimensions="1" type-id="80f4b756" size-in-bits="512" id="31fa0500">
<subrange length="8" type-id="f0981eeb" id="56e0c0b1"/></array-type-def>
<array-type-def dimensions="1" type-id="3bf576bf" size-in-bits="256" id="90b229cf">
<subrange length="4" type-id="f0981eeb" id="16fe7105"/></array-type-def>
<array-type-def dimensions="1" type-id="dd6f17f0" size-in-bits="256" id="554ce3a6">
<subrange length="4" type-id="f0981eeb" id="16fe7105"/></array-type-def>
<type-decl name="double" size-in-bits="64" id="a0eb0f08"/>
<enum-decl name="yk_activation" id="f8829e35">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_ACTIVATION_RELU" value="0"/>
<enumerator name="YK_ACTIVATION_TANH" value="1"/>
<enumerator name="YK_ACTIVATION_LOGISTIC" value="2"/>
<enumerator name="YK_ACTIVATION_IDENTITY" value="3"/></enum-decl>
<enum-decl name="yk_array_type" id="51ce90cb">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_ARRAY_BYTES" value="0"/>
<enumerator name="YK_ARRAY_I32" value="1"/>
<enumerator name="YK_ARRAY_I64" value="2"/>
<enumerator name="YK_ARRAY_F32" value="3"/>
<enumerator name="YK_ARRAY_F64" value="4"/></enum-decl>
<enum-decl name="yk_bayes_kind" id="485fd7b2">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_BAYES_MULTINOMIAL" value="0"/>
<enumerator name="YK_BAYES_COMPLEMENT" value="1"/>
<enumerator name="YK_BAYES_NORMALIZED" value="2"/></enum-decl>
<enum-decl name="yk_bayes_output" id="0bbd737d">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_BAYES_LABELS" value="0"/>
<enumerator name="YK_BAYES_PROBABILITIES" value="1"/>
<enumerator name="YK_BAYES_LOG_PROBABILITIES" value="2"/>
<enumerator name="YK_BAYES_JOINT" value="3"/></enum-decl>
<enum-decl name="yk_block_type" id="cfc5ad87">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_BLOCK_BYTES" value="0"/>
<enumerator name="YK_BLOCK_F32" value="1"/>
<enumerator name="YK_BLOCK_F64" value="2"/></enum-decl>
<enum-decl name="yk_bound_kind" id="e049b4f6">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_BOUND_DISTANCE" value="0"/>
<enumerator name="YK_BOUND_SIMILARITY" value="1"/></enum-decl>
<enum-decl name="yk_commit_mode" id="603c55ee">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_COMMIT_SERIAL" value="0"/>
<enumerator name="YK_COMMIT_ORDERED" value="1"/>
<enumerator name="YK_COMMIT_CONCURRENT" value="2"/></enum-decl>
<enum-decl name="yk_device_kind" id="a4d020ae">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_DEVICE_CPU" value="0"/>
<enumerator name="YK_DEVICE_ANY" value="1"/>
<enumerator name="YK_DEVICE_OPENCL" value="2"/>
<enumerator name="YK_DEVICE_CUDA" value="3"/></enum-decl>
<enum-decl name="yk_field" id="fb39514f">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_FIELD_ID" value="0"/>
<enumerator name="YK_FIELD_TARGET" value="1"/></enum-decl>
<enum-decl name="yk_governor_means" id="9e6871fa">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_MEANS_NONE" value="0"/>
<enumerator name="YK_MEANS_PACING" value="1"/>
<enumerator name="YK_MEANS_CLOCK" value="2"/>
<enumerator name="YK_MEANS_POWER_CAP" value="3"/></enum-decl>
<enum-decl name="yk_governor_rule" id="0536013a">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_GOVERNOR_HOLD" value="0"/>
<enumerator name="YK_GOVERNOR_PAPER" value="1"/></enum-decl>
<enum-decl name="yk_header" id="c8218748">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_HEADER_GUESS" value="0"/>
<enumerator name="YK_HEADER_YES" value="1"/>
<enumerator name="YK_HEADER_NO" value="2"/></enum-decl>
<enum-decl name="yk_indexing" id="1be73735">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_INDEXING_GUESS" value="0"/>
<enumerator name="YK_INDEXING_ZERO" value="1"/>
<enumerator name="YK_INDEXING_ONE" value="2"/></enum-decl>
<enum-decl name="yk_kernel_grid" id="4d411849">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_THREAD_PER_VALUE" value="0"/>
<enumerator name="YK_THREAD_PER_RESULT" value="1"/>
<enumerator name="YK_THREAD_PER_ROW" value="2"/>
<enumerator name="YK_GROUP_PER_ROW" value="3"/></enum-decl>
<enum-decl name="yk_kernel_role" id="63162c01">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_PASS_NOTHING" value="0"/>
<enumerator name="YK_PASS_INPUT" value="1"/>
<enumerator name="YK_PASS_OUTPUT" value="2"/>
<enumerator name="YK_PASS_SIDE" value="3"/>
<enumerator name="YK_PASS_ROWS" value="4"/>
<enumerator name="YK_PASS_COLUMNS" value="5"/>
<enumerator name="YK_PASS_COUNT" value="6"/>
<enumerator name="YK_PASS_POSITION" value="7"/>
<enumerator name="YK_PASS_OUTPUT_COLUMNS" value="8"/>
<enumerator name="YK_PASS_SIDE_ROWS" value="9"/>
<enumerator name="YK_PASS_SIDE_COLUMNS" value="10"/>
<enumerator name="YK_PASS_CONSTANT" value="11"/></enum-decl>
<enum-decl name="yk_kmeans_init" id="1622125f">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_INIT_AUTO" value="0"/>
<enumerator name="YK_INIT_GREEDY" value="1"/>
<enumerator name="YK_INIT_SCALABLE" value="2"/>
<enumerator name="YK_INIT_RANDOM" value="3"/>
<enumerator name="YK_INIT_GIVEN" value="4"/></enum-decl>
<enum-decl name="yk_language" id="f20a32b3">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_LANGUAGE_YOKE" value="0"/>
<enumerator name="YK_LANGUAGE_OPENCL" value="1"/>
<enumerator name="YK_LANGUAGE_CUDA" value="2"/></enum-decl>
<enum-decl name="yk_merge_mode" id="a080edf3">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_MERGE_SERIAL" value="0"/>
<enumerator name="YK_MERGE_ORDERED" value="1"/>
<enumerator name="YK_MERGE_CONCURRENT" value="2"/></enum-decl>
<enum-decl name="yk_message_kind" id="0819a507">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_MESSAGE_NONE" value="0"/>
<enumerator name="YK_MESSAGE_DATA" value="1"/>
<enumerator name="YK_MESSAGE_LOSS" value="2"/></enum-decl>
<enum-decl name="yk_message_level" id="004f8371">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_LEVEL_NOTE" value="0"/>
<enumerator name="YK_LEVEL_WARNING" value="1"/></enum-decl>
<enum-decl name="yk_metric" id="2db4f9b9">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_METRIC_EUCLIDEAN" value="0"/>
<enumerator name="YK_METRIC_COSINE" value="1"/>
<enumerator name="YK_METRIC_MANHATTAN" value="2"/>
<enumerator name="YK_METRIC_MINKOWSKI" value="3"/>
<enumerator name="YK_METRIC_DOT" value="4"/></enum-decl>
<enum-decl name="yk_missing" id="f76bbbef">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_MISSING_ERROR" value="0"/>
<enumerator name="YK_MISSING_DROP" value="1"/>
<enumerator name="YK_MISSING_MEAN" value="2"/></enum-decl>
<enum-decl name="yk_number_type" id="c304c04d">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_NUMBER_AS_DECLARED" value="0"/>
<enumerator name="YK_NUMBER_I32" value="1"/>
<enumerator name="YK_NUMBER_I64" value="2"/>
<enumerator name="YK_NUMBER_F32" value="3"/>
<enumerator name="YK_NUMBER_F64" value="4"/></enum-decl>
<enum-decl name="yk_operator_mode" id="29aa8a25">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_MODE_STREAM" value="0"/>
<enumerator name="YK_MODE_BATCH" value="1"/></enum-decl>
<enum-decl name="yk_optimizer" id="5781d38c">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_OPTIMIZER_ADAM" value="0"/>
<enumerator name="YK_OPTIMIZER_MOMENTUM" value="1"/></enum-decl>
<enum-decl name="yk_parameter_type" id="736114fd">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_PARAMETER_FLAG" value="0"/>
<enumerator name="YK_PARAMETER_INTEGER" value="1"/>
<enumerator name="YK_PARAMETER_NUMBER" value="2"/>
<enumerator name="YK_PARAMETER_TEXT" value="3"/>
<enumerator name="YK_PARAMETER_TEXTS" value="4"/>
<enumerator name="YK_PARAMETER_INPUT" value="5"/>
<enumerator name="YK_PARAMETER_OUTPUT" value="6"/></enum-decl>
<enum-decl name="yk_port_type" id="f9f6441b">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_PORT_ROWS" value="0"/>
<enumerator name="YK_PORT_F32" value="1"/>
<enumerator name="YK_PORT_F64" value="2"/>
<enumerator name="YK_PORT_BYTES" value="3"/></enum-decl>
<enum-decl name="yk_power_scope" id="d8f8c5e9">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_POWER_NODE" value="0"/>
<enumerator name="YK_POWER_JOB" value="1"/></enum-decl>
<enum-decl name="yk_quoting" id="5f675318">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_QUOTING_GUESS" value="0"/>
<enumerator name="YK_QUOTING_DOUBLE" value="1"/>
<enumerator name="YK_QUOTING_NONE" value="2"/></enum-decl>
<enum-decl name="yk_ranks" id="e502be64">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_RANKS_AUTO" value="0"/>
<enumerator name="YK_RANKS_FIRST" value="1"/>
<enumerator name="YK_RANKS_ANY" value="2"/></enum-decl>
<enum-decl name="yk_record_format" id="066b92ae">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_RECORDS_LINES" value="0"/>
<enumerator name="YK_RECORDS_WORDS" value="1"/>
<enumerator name="YK_RECORDS_TABLE" value="2"/>
<enumerator name="YK_RECORDS_BINARY" value="3"/></enum-decl>
<enum-decl name="yk_record_type" id="ac9a1659">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_AS_INT8" value="0"/>
<enumerator name="YK_AS_UINT8" value="1"/>
<enumerator name="YK_AS_INT16" value="2"/>
<enumerator name="YK_AS_UINT16" value="3"/>
<enumerator name="YK_AS_INT32" value="4"/>
<enumerator name="YK_AS_UINT32" value="5"/>
<enumerator name="YK_AS_INT64" value="6"/>
<enumerator name="YK_AS_UINT64" value="7"/>
<enumerator name="YK_AS_FLOAT32" value="8"/>
<enumerator name="YK_AS_FLOAT64" value="9"/>
<enumerator name="YK_AS_TEXT" value="10"/>
<enumerator name="YK_AS_NOTHING" value="11"/></enum-decl>
<enum-decl name="yk_route" id="8760f4f6">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_ROUTE_ANY" value="0"/>
<enumerator name="YK_ROUTE_KEYED" value="1"/>
<enumerator name="YK_ROUTE_BROADCAST" value="2"/>
<enumerator name="YK_ROUTE_GATHER" value="3"/></enum-decl>
<enum-decl name="yk_scaling" id="3753d5ba">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_SCALE_STANDARD" value="0"/>
<enumerator name="YK_SCALE_MINMAX" value="1"/>
<enumerator name="YK_SCALE_NONE" value="2"/></enum-decl>
<enum-decl name="yk_similarity" id="ce5a58ee">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_SIMILAR_COSINE" value="0"/>
<enumerator name="YK_SIMILAR_DOT" value="1"/>
<enumerator name="YK_SIMILAR_JACCARD" value="2"/>
<enumerator name="YK_SIMILAR_PEARSON" value="3"/>
<enumerator name="YK_SIMILAR_COOCCURRENCE" value="4"/></enum-decl>
<enum-decl name="yk_status" id="eada25a7">
<underlying-type type-id="9cac1fee"/>
<enumerator name="YK_OK" value="0"/>
<enumerator name="YK_EINVAL" value="1"/>
<enumerator name="YK_EINPUT" value="2"/>
<enumerator name="YK_EBUDGET" value="3"/>
<enumerator name="YK_EUNSUPPORTED" value="4"/>
<enumerator name="YK_ENOMEM" value="5"/>
<enumerator name="YK_EIO" value="6"/>
<enumerator name="YK_EPIPE" value="7"/>
<enumerator name="YK_ECANCELLED" value="8"/>
<enumerator name="YK_ERETRY" value="9"/>
<enumerator name="YK_EDEVICE" value="10"/>
<enumerator name="YK_ELOST" value="11"/>
<enumerator name="YK_EFAILED" value="12"/></enum-decl>
<type-decl name="float" size-in-bits="32" id="a6c45d85"/>
<type-decl name="int" size-in-bits="32" id="95e97e5e"/>
<array-type-def dimensions="1" type-id="9da381c4" size-in-bits="128" id="eded4775">
<subrange length="2" type-id="f0981eeb" id="52efc4ef"/></array-type-def>
<array-type-def dimensions="1" type-id="9da381c4" size-in-bits="256" id="e9de369f">
<subrange length="4" type-id="f0981eeb" id="16fe7105"/></array-type-def>
<array-type-def dimensions="1" type-id="95e97e5e" size-in-bits="256" id="2017c068">
<subrange length="8" type-id="f0981eeb" id="56e0c0b1"/></array-type-def>
<type-decl name="long int" size-in-bits="64" id="95e97e5f"/>
<type-decl name="short int" size-in-bits="16" id="95e97e60"/>
<type-decl name="signed char" size-in-bits="8" id="28577a57"/>
<class-decl name="_IO_FILE" is-struct="yes" visibility="default" id="ec1ed955" is-declaration-only="yes"></class-decl>
<class-decl name="yk_argument" size-in-bits="320" is-struct="yes" visibility="default" id="c49f8259">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="span" type-id="f59b4dfd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="value" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_bayes_input" size-in-bits="256" is-struct="yes" visibility="default" id="99a290c5">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="documents" type-id="6e732438" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="sparse" type-id="27af6111" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="dense" type-id="340e7c6f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_bayes_model" size-in-bits="1152" is-struct="yes" visibility="default" id="e879dd44">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="kind" type-id="37d2e0ae" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="alpha" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="class_count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="classes" type-id="9b23c9ad" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="class_rows" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="log_priors" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="features" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="starts" type-id="cb785ebf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="columns" type-id="4aafb922" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="counts" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="words" type-id="26a90f95" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="word_bytes" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="text_columns" type-id="26a90f95" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="target_column" type-id="26a90f95" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="feature_names" type-id="9b23c9ad" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="indexing" type-id="47ec29d9" visibility="default"/></data-member></class-decl>
<class-decl name="yk_bayes_options" size-in-bits="512" is-struct="yes" visibility="default" id="8f9918b3">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="kind" type-id="37d2e0ae" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="alpha" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="fit_prior" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="class_prior" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="class_count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="labels" type-id="1f526493" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="weights" type-id="a6370261" visibility="default"/></data-member></class-decl>
<class-decl name="yk_block_info" size-in-bits="384" is-struct="yes" visibility="default" id="f3d84550">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="type" type-id="3bf3432b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="position" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="key" type-id="9c313c2d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_channel_options" size-in-bits="320" is-struct="yes" visibility="default" id="9139a44c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="window" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="serve" type-id="27743d63" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_checkpoint_options" size-in-bits="192" is-struct="yes" visibility="default" id="6b4774bd">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="folder" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="interval" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_checkpoint_stats" size-in-bits="384" is-struct="yes" visibility="default" id="c0e19144">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="resumed" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="saves" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="seconds" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="bytes" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="earlier_tasks" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_cluster_options" size-in-bits="384" is-struct="yes" visibility="default" id="7cd139e5">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="communicator" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="agreement" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="timeout" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="on_failure" type-id="5b71862f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_column_info" size-in-bits="896" is-struct="yes" visibility="default" id="3068f389">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="number" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="missing" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="text" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="samples" type-id="79e99ba1" visibility="default"/></data-member></class-decl>
<class-decl name="yk_corpus_options" size-in-bits="576" is-struct="yes" visibility="default" id="7b6a99bb">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="text_columns" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="id_column" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="id_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="target_column" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="target_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="target_optional" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="392"><var-decl name="drop_missing" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="416"><var-decl name="header" type-id="8f55611c" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="delimiter" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="456"><var-decl name="replace_invalid" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="table" type-id="8ebbb450" visibility="default"/></data-member></class-decl>
<class-decl name="yk_csr" size-in-bits="256" is-struct="yes" visibility="default" id="735cee0a">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="starts" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="columns" type-id="1f526493" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="values" type-id="a6370261" visibility="default"/></data-member></class-decl>
<class-decl name="yk_dataset_options" size-in-bits="960" is-struct="yes" visibility="default" id="eb4c1f1f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="columns" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="id_column" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="id_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="target_column" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="target_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="target_optional" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="392"><var-decl name="numeric_target" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="416"><var-decl name="missing" type-id="8668ddcb" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="header" type-id="8f55611c" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="480"><var-decl name="delimiter" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="488"><var-decl name="float32" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="496"><var-decl name="map_files" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="feature_names" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="feature_count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="format" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="describe_only" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="712"><var-decl name="id_optional" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="720"><var-decl name="several_targets" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="feature_means" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="local" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="table" type-id="8ebbb450" visibility="default"/></data-member></class-decl>
<class-decl name="yk_datum" size-in-bits="128" is-struct="yes" visibility="default" id="a31a8795">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="data" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_dedup_options" size-in-bits="384" is-struct="yes" visibility="default" id="1484d25b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="bound_kind" type-id="a621d18a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="bound" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="metric" type-id="f2bce5dd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="p" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="within" type-id="340e7c6f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_dedup_sink" size-in-bits="192" is-struct="yes" visibility="default" id="de892f50">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="write_groups" type-id="e0b38edd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="write_pairs" type-id="ba9449d2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_dedup_summary" size-in-bits="448" is-struct="yes" visibility="default" id="674167b9">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="groups" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="shared_groups" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="largest_group" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="copies" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="pairs" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="compared" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_device_info" size-in-bits="512" is-struct="yes" visibility="default" id="dfbdfe1d">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="model" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="driver" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="kind" type-id="c4967c9a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="224"><var-decl name="gpu" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="232"><var-decl name="float64" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="units" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="same_as" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="problem" type-id="80f4b756" visibility="default"/></data-member></class-decl>
<class-decl name="yk_device_stats" size-in-bits="512" is-struct="yes" visibility="default" id="b6f1d9c4">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="tasks" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="bytes_sent" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="bytes_received" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="peak_memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="failed" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_device_traits" size-in-bits="256" is-struct="yes" visibility="default" id="42a2de00">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="info" type-id="4d613bea" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="float64" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="96"><var-decl name="group_threads" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="group_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="span_bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_energy" size-in-bits="2752" is-struct="yes" visibility="default" id="51095df6">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="59daf3ef" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="hardware" type-id="16dc656a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="joules" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="measured_joules" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="measured_seconds" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="peak_watts" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="peak_celsius" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1152"><var-decl name="problem" type-id="ed3da487" visibility="default"/></data-member></class-decl>
<class-decl name="yk_energy_options" size-in-bits="192" is-struct="yes" visibility="default" id="d9557d2f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="on_sample" type-id="d93f04ea" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_extent" size-in-bits="192" is-struct="yes" visibility="default" id="f16765b2">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="block" type-id="2094b15b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="offset" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_file_info" size-in-bits="640" is-struct="yes" visibility="default" id="44ffd365">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="path" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="format" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="compression" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="value_type" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="fortran_order" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="264"><var-decl name="big_endian" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="delimiter" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="456"><var-decl name="header" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="464"><var-decl name="index_column" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="id_column" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="target_column" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_governor_device" size-in-bits="1024" is-struct="yes" visibility="default" id="b725b7cf">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="16dc656a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="rank" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="352"><var-decl name="means" type-id="02323b26" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="sensor_failed" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="392"><var-decl name="shedding" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="temp_limit" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="peak_celsius" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="power_limit" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="speed" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="mean_speed" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="slowed_seconds" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="shedding_seconds" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="idle_watts" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="busy_watts" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_governor_options" size-in-bits="448" is-struct="yes" visibility="default" id="f2bdd399">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="rule" type-id="c5069c0e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="temp_limit" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="power_limit" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="power_scope" type-id="3ee7778d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="288"><var-decl name="allow_hardware_changes" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="on_change" type-id="0fcdb293" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_grid" size-in-bits="192" is-struct="yes" visibility="default" id="8e5c0ec6">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="groups" type-id="eded4775" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="threads" type-id="95e97e5e" visibility="default"/></data-member></class-decl>
<class-decl name="yk_journal_options" size-in-bits="384" is-struct="yes" visibility="default" id="5113917c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="parent" type-id="82870751" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="version" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="save" type-id="efd6a27e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kernel_argument" size-in-bits="256" is-struct="yes" visibility="default" id="b5a97c67">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="role" type-id="529f3ea5" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="32"><var-decl name="type" type-id="5043ef79" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="side" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="integer" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="real" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kernel_code" size-in-bits="256" is-struct="yes" visibility="default" id="ac30eefd">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="language" type-id="7f36a47f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="source" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="kernel" type-id="80f4b756" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kernel_operator" size-in-bits="9152" is-struct="yes" visibility="default" id="b1e2a868">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="code" type-id="a5cec06f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="grid" type-id="49265405" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="672"><var-decl name="threads" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="input_type" type-id="3bf3432b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="736"><var-decl name="output_type" type-id="3bf3432b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="output_columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="arguments" type-id="4f9e9aa0" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="9024"><var-decl name="cpu" type-id="5c95d901" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="9088"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kernel_work" size-in-bits="448" is-struct="yes" visibility="default" id="b50961e5">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="input" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="output" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="output_columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="position" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="task" type-id="dd673df6" visibility="default"/></data-member></class-decl>
<class-decl name="yk_key_batch" size-in-bits="896" is-struct="yes" visibility="default" id="0e85787a">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="partition" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="keys" type-id="f59b4dfd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="key_starts" type-id="f59b4dfd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="values" type-id="f59b4dfd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="value_starts" type-id="f59b4dfd" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kmeans_model" size-in-bits="640" is-struct="yes" visibility="default" id="766210d1">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="k" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="spherical" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="centers" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="sizes" type-id="cb785ebf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="feature_names" type-id="9b23c9ad" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="inertia" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="iterations" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="converged" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kmeans_options" size-in-bits="960" is-struct="yes" visibility="default" id="0cacfa9a">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="k" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="init" type-id="481f0f23" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="centers" type-id="340e7c6f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="restarts" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="max_iter" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="tol" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="sample" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="spherical" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="seed" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="on_round" type-id="e799d01c" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="weights" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="cache" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="labels_only" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_kmeans_round" size-in-bits="192" is-struct="yes" visibility="default" id="15baf4b4">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="number" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="moved" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="shift" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_knn_options" size-in-bits="320" is-struct="yes" visibility="default" id="11792536">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="k" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="metric" type-id="f2bce5dd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="p" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="squared" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_leased_job" size-in-bits="704" is-struct="yes" visibility="default" id="37db668c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="lead" type-id="55d95b1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="begin" type-id="f3e002f2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="work" type-id="a90244b7" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="collect" type-id="590af001" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="hear" type-id="f3e002f2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="journal" type-id="82870751" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="local" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="merge" type-id="f3e002f2" visibility="default"/></data-member></class-decl>
<class-decl name="yk_leased_round" size-in-bits="1600" is-struct="yes" visibility="default" id="555089eb">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="header" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="header_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="units" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="only" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="only_count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="most_units" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="absorb" type-id="f3e002f2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="ordered" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="648"><var-decl name="pooled" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="656"><var-decl name="cached" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="logged" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="indivisible" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="dataset" type-id="340e7c6f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="unit_rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="progress" type-id="d73f0f82" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="relayed" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1536"><var-decl name="holders" type-id="f4d49853" visibility="default"/></data-member></class-decl>
<class-decl name="yk_loader" size-in-bits="256" is-struct="yes" visibility="default" id="334b0a49">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="read" type-id="ce6fb922" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="map" type-id="f0b503da" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="unmap" type-id="3143211a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mapreduce" size-in-bits="1536" is-struct="yes" visibility="default" id="ecb7b0e6">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="paths" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="path_count" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="schema" type-id="98a02ea4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="map" type-id="705ffdf4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="pmap" type-id="eabd9cd0" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="value_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="combine" type-id="58c2ecf2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="partitions" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="partition" type-id="68e92408" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="reduce" type-id="123b1700" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="preduce" type-id="74d59fe6" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="map_programs" type-id="90b229cf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1152"><var-decl name="reduce_programs" type-id="90b229cf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1408"><var-decl name="sink" type-id="58f8d8ce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="ranks" type-id="09df9000" visibility="default"/></data-member></class-decl>
<class-decl name="yk_match_sink" size-in-bits="128" is-struct="yes" visibility="default" id="de424b1b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="write" type-id="ad6b7503" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_matches" size-in-bits="320" is-struct="yes" visibility="default" id="374030bf">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="first_row" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="k" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="indices" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="distances" type-id="a6370261" visibility="default"/></data-member></class-decl>
<class-decl name="yk_message" size-in-bits="448" is-struct="yes" visibility="default" id="0c4a4bbd">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="kind" type-id="9fa1e75b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="32"><var-decl name="from" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="tag" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="data" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="block" type-id="2094b15b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="reserved" type-id="c1c22e6c" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_columns" size-in-bits="256" is-struct="yes" visibility="default" id="b201199d">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="names" type-id="9b23c9ad" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="offsets" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="scales" type-id="7408d286" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_epoch" size-in-bits="192" is-struct="yes" visibility="default" id="1aafcf6f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="loss" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="validation_loss" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="validation_accuracy" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_layer" size-in-bits="256" is-struct="yes" visibility="default" id="23d7ce8b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="inputs" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="outputs" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="weights" type-id="361f7a7d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="biases" type-id="361f7a7d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_model" size-in-bits="1152" is-struct="yes" visibility="default" id="1c2007b3">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="activation" type-id="fe374c59" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="96"><var-decl name="layer_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="layers" type-id="e3e2916b" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="features" type-id="f29d5fe4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="targets" type-id="f29d5fe4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="feature_means" type-id="7408d286" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="classes" type-id="9b23c9ad" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="validation_rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="epochs" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="curve" type-id="bd740797" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="kept_epoch" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_moments" size-in-bits="192" is-struct="yes" visibility="default" id="7b803c3b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="steps" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="means" type-id="361f7a7d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="squares" type-id="361f7a7d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_mlp_options" size-in-bits="1792" is-struct="yes" visibility="default" id="0df9fda8">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="regression" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="hidden" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="hidden_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="224"><var-decl name="activation" type-id="fe374c59" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="scaling" type-id="e82888b6" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="start" type-id="1cc521b8" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="targets" type-id="340e7c6f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="optimizer" type-id="16ebabc0" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="batch_size" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="learning_rate" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="l2" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="beta1" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="beta2" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="epsilon" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="momentum" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="nesterov" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="968"><var-decl name="shuffle" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="seed" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="epochs" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1152"><var-decl name="validation" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1216"><var-decl name="early_stopping" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1280"><var-decl name="patience" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1344"><var-decl name="tol" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1408"><var-decl name="on_epoch" type-id="4f6390de" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1536"><var-decl name="weights" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1600"><var-decl name="class_count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1664"><var-decl name="watch_score" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1728"><var-decl name="moments" type-id="79e849fb" visibility="default"/></data-member></class-decl>
<class-decl name="yk_native" size-in-bits="384" is-struct="yes" visibility="default" id="a05623b9">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="info" type-id="4d613bea" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="stream" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="opencl_device" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="cuda_device" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="288"><var-decl name="buffer_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="buffers" type-id="ab61a319" visibility="default"/></data-member></class-decl>
<class-decl name="yk_native_buffer" size-in-bits="192" is-struct="yes" visibility="default" id="bea5e09c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="memory" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="offset" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_needs" size-in-bits="448" is-struct="yes" visibility="default" id="d48b3d07">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="companions" type-id="e6d32913" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="last_use" type-id="f0981eed" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="scratch_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="output_bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_operator" size-in-bits="1856" is-struct="yes" visibility="default" id="a6bdf4ee">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="variants" type-id="554ce3a6" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="inputs" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="480"><var-decl name="outputs" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="ordered" type-id="f0981eed" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="544"><var-decl name="mode" type-id="68082e11" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="copies" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="splits" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="queue_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="scratch_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="output_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="output_ratio" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="sides" type-id="f0981eed" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="plan" type-id="1cbe9da9" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="commit" type-id="58c27e24" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1152"><var-decl name="commit_mode" type-id="860b774a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1216"><var-decl name="estimate" type-id="b60c5827" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1280"><var-decl name="profile" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1344"><var-decl name="locates_faults" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1408"><var-decl name="release" type-id="b7f9d8e6" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="waits" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1504"><var-decl name="ranks" type-id="09df9000" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1536"><var-decl name="save" type-id="54c41401" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1600"><var-decl name="restore" type-id="54c41401" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1664"><var-decl name="identity" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1728"><var-decl name="expect" type-id="efd6a27e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1792"><var-decl name="homes" type-id="f4d49853" visibility="default"/></data-member></class-decl>
<class-decl name="yk_parameter_spec" size-in-bits="640" is-struct="yes" visibility="default" id="f3be7235">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="type" type-id="06b8a141" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="help" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="fallback" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="required" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="264"><var-decl name="single" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="low" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="high" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="choices" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="reserved" type-id="c1c22e6c" visibility="default"/></data-member></class-decl>
<class-decl name="yk_pipeline_fact" size-in-bits="256" is-struct="yes" visibility="default" id="8a04cbcf">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="step" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="op" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="value" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_pipeline_options" size-in-bits="512" is-struct="yes" visibility="default" id="732d6d95">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="settings" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="setting_count" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="plugins" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="plugin_count" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="seed" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="result" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="map_files" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_plugin" size-in-bits="128" is-struct="yes" visibility="default" id="d415e449">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="types" type-id="854f5885" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="error_message" type-id="e5f872ed" visibility="default"/></data-member></class-decl>
<class-decl name="yk_plugin_note" size-in-bits="192" is-struct="yes" visibility="default" id="3d800b6e">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="owner_bytes" type-id="8f92235e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="32"><var-decl name="abi_bytes" type-id="8f92235e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="type" type-id="8f92235e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="96"><var-decl name="owner" type-id="8e100159" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="160"><var-decl name="abi" type-id="8f92235e" visibility="default"/></data-member></class-decl>
<class-decl name="yk_port_spec" size-in-bits="448" is-struct="yes" visibility="default" id="11b16815">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="type" type-id="f27b0247" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="help" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="side" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="264"><var-decl name="optional" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="272"><var-decl name="keeps_rows" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="reserved" type-id="c1c22e6c" visibility="default"/></data-member></class-decl>
<class-decl name="yk_power_sample" size-in-bits="320" is-struct="yes" visibility="default" id="779c3852">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="watts" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="celsius" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="megahertz" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_prediction_sink" size-in-bits="128" is-struct="yes" visibility="default" id="d3d19e7f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="write" type-id="c6840786" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member></class-decl>
<class-decl name="yk_predictions" size-in-bits="640" is-struct="yes" visibility="default" id="e7d7f5a0">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="first_row" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="width" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="labels" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="probabilities" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="values" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="true_labels" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="true_values" type-id="a6370261" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="ids" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="classes" type-id="13956559" visibility="default"/></data-member></class-decl>
<class-decl name="yk_program" size-in-bits="1088" is-struct="yes" visibility="default" id="d772ed9e">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="sources" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="files" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="language" type-id="7f36a47f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="288"><var-decl name="float64" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="296"><var-decl name="background" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="shape_names" type-id="31fa0500" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="shapes" type-id="c61cfe00" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="shape_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="trial" type-id="075d5b21" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="check" type-id="09f38468" visibility="default"/></data-member></class-decl>
<class-decl name="yk_progress" size-in-bits="512" is-struct="yes" visibility="default" id="5a7ca5f1">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="stage" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="unit" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="done" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="total" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="round" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="rounds" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="reserved" type-id="c1c22e6c" visibility="default"/></data-member></class-decl>
<class-decl name="yk_record" size-in-bits="384" is-struct="yes" visibility="default" id="415d5b8b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="text" type-id="0e9f3488" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="fields" type-id="7acd98a2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="path" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="file" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="position" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_record_batch" size-in-bits="12736" is-struct="yes" visibility="default" id="6d6958a4">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="fields" type-id="d8569060" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="12352"><var-decl name="text" type-id="f59b4dfd" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="12544"><var-decl name="path" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="12608"><var-decl name="file" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="12672"><var-decl name="position" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_record_field" size-in-bits="128" is-struct="yes" visibility="default" id="fc8fbd00">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="type" type-id="4176daed" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="96"><var-decl name="count" type-id="95e97e5e" visibility="default"/></data-member></class-decl>
<class-decl name="yk_record_schema" size-in-bits="448" is-struct="yes" visibility="default" id="7b10cb57">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="format" type-id="d13f4df2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="fields" type-id="1c458207" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="field_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="224"><var-decl name="delimiter" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="232"><var-decl name="header" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="240"><var-decl name="big_endian" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="header_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="split_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="table" type-id="8ebbb450" visibility="default"/></data-member></class-decl>
<class-decl name="yk_result_arrays" size-in-bits="256" is-struct="yes" visibility="default" id="d33663d2">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="width" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="indices" type-id="cb785ebf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="values" type-id="7408d286" visibility="default"/></data-member></class-decl>
<class-decl name="yk_row_groups" size-in-bits="256" is-struct="yes" visibility="default" id="01cf3477">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="first_row" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="groups" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="keeps" type-id="505bed1a" visibility="default"/></data-member></class-decl>
<class-decl name="yk_row_pairs" size-in-bits="384" is-struct="yes" visibility="default" id="2ad34f6c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="first" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="count" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="total" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="rows" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="others" type-id="505bed1a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="values" type-id="a6370261" visibility="default"/></data-member></class-decl>
<class-decl name="yk_runtime_options" size-in-bits="768" is-struct="yes" visibility="default" id="fe20fa7f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="threads" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="spill_dir" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="policy" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="on_message" type-id="0bfee725" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="on_progress" type-id="e278e4db" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="devices" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="device_memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="on_task" type-id="cf3c15e8" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="cluster" type-id="a4273c4e" visibility="default"/></data-member></class-decl>
<class-decl name="yk_runtime_stats" size-in-bits="256" is-struct="yes" visibility="default" id="deb4c926">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="tasks" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="peak_memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="spilled_bytes" type-id="9c313c2d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_shape" size-in-bits="256" is-struct="yes" visibility="default" id="6a43ea7b">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="values" type-id="2017c068" visibility="default"/></data-member></class-decl>
<class-decl name="yk_similar_options" size-in-bits="256" is-struct="yes" visibility="default" id="48fd9c12">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="k" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="metric" type-id="9f53ecc2" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="threshold" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_slide_class" size-in-bits="192" is-struct="yes" visibility="default" id="565c085c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="label" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="tiles" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="pixels" type-id="9da381c4" visibility="default"/></data-member></class-decl>
<class-decl name="yk_slide_classify_options" size-in-bits="192" is-struct="yes" visibility="default" id="64baf48f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="mpp" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="full_resolution" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="136"><var-decl name="keep_glass" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_slide_map" size-in-bits="1600" is-struct="yes" visibility="default" id="e73ef29a">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="mpp" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="x" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="y" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="width" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="height" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="tile_side" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="tiles" type-id="61cb9c23" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="class_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="classes" type-id="aed0c7c1" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="background" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="736"><var-decl name="unreadable" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="resolution_count" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="resolutions" type-id="e9de369f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="decided" type-id="e9de369f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1344"><var-decl name="color_distance" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1408"><var-decl name="color_warning" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="zoom" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1536"><var-decl name="thumbnail" type-id="a6798dcc" visibility="default"/></data-member></class-decl>
<class-decl name="yk_slide_tile" size-in-bits="64" is-struct="yes" visibility="default" id="58f03700">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="confidence" type-id="a6c45d85" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="32"><var-decl name="label" type-id="23bd8cb5" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="48"><var-decl name="resolution" type-id="23bd8cb5" visibility="default"/></data-member></class-decl>
<class-decl name="yk_slide_train_options" size-in-bits="448" is-struct="yes" visibility="default" id="d2448817">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="mpp" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="microns" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="annotations" type-id="13956559" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="annotation_count" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="groups" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="seed" type-id="9c313c2d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_span" size-in-bits="192" is-struct="yes" visibility="default" id="7a7d12e6">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="buffer" type-id="80424d73" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="offset" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_sparse_info" size-in-bits="576" is-struct="yes" visibility="default" id="27bc37fb">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="format" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="files" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="rows" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="columns" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="entries" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="repeats" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="zeros" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="indexing" type-id="47ec29d9" visibility="default"/></data-member></class-decl>
<class-decl name="yk_sparse_options" size-in-bits="512" is-struct="yes" visibility="default" id="b0d0a6eb">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="format" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="transpose" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="160"><var-decl name="indexing" type-id="47ec29d9" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="id_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="target_file" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="columns" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="header" type-id="8f55611c" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="416"><var-decl name="delimiter" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="table" type-id="8ebbb450" visibility="default"/></data-member></class-decl>
<class-decl name="yk_step_type" size-in-bits="640" is-struct="yes" visibility="default" id="a3f51da1">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="help" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="parameters" type-id="6debbcf0" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="inputs" type-id="ff45f356" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="outputs" type-id="ff45f356" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="definition" type-id="3b5ca6b1" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="state_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="set_up" type-id="345281ea" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="tear_down" type-id="b7f9d8e6" visibility="default"/></data-member></class-decl>
<class-decl name="yk_sum" size-in-bits="1792" is-struct="yes" visibility="default" id="8cdac9d1">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="context" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="first" type-id="e0f22c6f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="merge_mode" type-id="e3919537" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="describe" type-id="d5dc8426" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="map" type-id="87d6eea3" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="merge" type-id="87d6eea3" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="advance" type-id="4fed2f03" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="device" type-id="9198c48f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1344"><var-decl name="estimate" type-id="631b6191" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1408"><var-decl name="profile" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1472"><var-decl name="ranks" type-id="09df9000" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1536"><var-decl name="state" type-id="eaa32e2f" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1600"><var-decl name="state_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1664"><var-decl name="save" type-id="a8d16104" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1728"><var-decl name="restore" type-id="a8d16104" visibility="default"/></data-member></class-decl>
<class-decl name="yk_sum_device" size-in-bits="512" is-struct="yes" visibility="default" id="8950a5fc">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="describe" type-id="d5dc8426" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="map" type-id="87d6eea3" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="programs" type-id="90b229cf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="bite_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="bite_scratch_bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_sum_round" size-in-bits="320" is-struct="yes" visibility="default" id="cac9efda">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="terms" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="sides" type-id="e6d32913" visibility="default"/></data-member></class-decl>
<class-decl name="yk_table_options" size-in-bits="384" is-struct="yes" visibility="default" id="66c23843">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="encoding" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="decimal" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="136"><var-decl name="comment" type-id="a84c031d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="160"><var-decl name="quoting" type-id="8e81bb34" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="skip_lines" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="skip_footer" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="only_numbers" type-id="c894953d" visibility="default"/></data-member></class-decl>
<class-decl name="yk_task_event" size-in-bits="1152" is-struct="yes" visibility="default" id="2a95ed4c">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="job" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="name" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="device" type-id="80f4b756" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="lane" type-id="95e97e5e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="index" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="tasks" type-id="9da381c4" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="448"><var-decl name="start" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="512"><var-decl name="end" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="576"><var-decl name="predicted" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="640"><var-decl name="waited" type-id="a0eb0f08" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="704"><var-decl name="input_bytes" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="768"><var-decl name="bytes_sent" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="832"><var-decl name="bytes_received" type-id="9c313c2d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="896"><var-decl name="memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="960"><var-decl name="device_memory" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1024"><var-decl name="failed" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="1088"><var-decl name="transfer" type-id="a0eb0f08" visibility="default"/></data-member></class-decl>
<class-decl name="yk_term" size-in-bits="448" is-struct="yes" visibility="default" id="60c281ec">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="inputs" type-id="e6d32913" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="last_use" type-id="f0981eed" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="320"><var-decl name="scratch_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="384"><var-decl name="output_bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<class-decl name="yk_text_range" size-in-bits="64" is-struct="yes" visibility="default" id="b0f84093">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="start" type-id="8f92235e" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="32"><var-decl name="end" type-id="8f92235e" visibility="default"/></data-member></class-decl>
<class-decl name="yk_variant" size-in-bits="2880" is-struct="yes" visibility="default" id="324bb49f">
<data-member access="public" layout-offset-in-bits="0"><var-decl name="size" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="64"><var-decl name="device" type-id="c4967c9a" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="128"><var-decl name="run" type-id="58c27e24" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="192"><var-decl name="finish" type-id="58c27e24" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="256"><var-decl name="on_port" type-id="c0debadf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2304"><var-decl name="set_up" type-id="57501345" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2368"><var-decl name="tear_down" type-id="eb4c7953" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2432"><var-decl name="programs" type-id="90b229cf" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2688"><var-decl name="float64" type-id="c894953d" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2752"><var-decl name="bite_bytes" type-id="b59d7dce" visibility="default"/></data-member>
<data-member access="public" layout-offset-in-bits="2816"><var-decl name="bite_scratch_bytes" type-id="b59d7dce" visibility="default"/></data-member></class-decl>
<typedef-decl name="FILE" type-id="ec1ed955" id="aa12d1ba"/>
<typedef-decl name="_IO_lock_t" type-id="48b5725f" id="bb4788fa"/>
<typedef-decl name="__int16_t" type-id="95e97e60" id="03896e23"/>
<typedef-decl name="__int32_t" type-id="95e97e5e" id="33f57a65"/>
<typedef-decl name="__int64_t" type-id="95e97e5f" id="0c9942d2"/>
<typedef-decl name="__off64_t" type-id="95e97e5f" id="724e4de6"/>
<typedef-decl name="__off_t" type-id="95e97e5f" id="79989e9c"/>
<typedef-decl name="__uint32_t" type-id="f0981eed" id="62f1140c"/>
<typedef-decl name="__uint64_t" type-id="f0981eeb" id="8910171f"/>
<typedef-decl name="int16_t" type-id="03896e23" id="23bd8cb5"/>
<typedef-decl name="int32_t" type-id="33f57a65" id="3ff5601b"/>
<typedef-decl name="int64_t" type-id="0c9942d2" id="9da381c4"/>
<typedef-decl name="size_t" type-id="f0981eeb" id="b59d7dce"/>
<typedef-decl name="uint32_t" type-id="62f1140c" id="8f92235e"/>
<typedef-decl name="uint64_t" type-id="8910171f" id="9c313c2d"/>
<typedef-decl name="yk_activation" type-id="f8829e35" id="fe374c59"/>
<typedef-decl name="yk_argument" type-id="c49f8259" id="84d4b77a"/>
<typedef-decl name="yk_array_type" type-id="51ce90cb" id="d3cc324f"/>
<typedef-decl name="yk_bayes_input" type-id="99a290c5" id="1d08a440"/>
<typedef-decl name="yk_bayes_kind" type-id="485fd7b2" id="37d2e0ae"/>
<typedef-decl name="yk_bayes_model" type-id="e879dd44" id="a8df0239"/>
<typedef-decl name="yk_bayes_options" type-id="8f9918b3" id="2cce8a92"/>
<typedef-decl name="yk_bayes_output" type-id="0bbd737d" id="1ffbc4a1"/>
<typedef-decl name="yk_block" type-id="d740713b" id="c83d5f1e"/>
<typedef-decl name="yk_block_info" type-id="f3d84550" id="a1eba6a7"/>
<typedef-decl name="yk_block_type" type-id="cfc5ad87" id="3bf3432b"/>
<typedef-decl name="yk_bound_kind" type-id="e049b4f6" id="a621d18a"/>
<typedef-decl name="yk_channel" type-id="9c461229" id="ff6e4380"/>
<typedef-decl name="yk_channel_options" type-id="9139a44c" id="7a40cd1d"/>
<typedef-decl name="yk_checkpoint" type-id="53aea760" id="9acc5f83"/>
<typedef-decl name="yk_checkpoint_options" type-id="6b4774bd" id="7f01760a"/>
<typedef-decl name="yk_checkpoint_stats" type-id="c0e19144" id="e7b407df"/>
<typedef-decl name="yk_cluster" type-id="64299758" id="6b780169"/>
<typedef-decl name="yk_cluster_options" type-id="7cd139e5" id="d254e78c"/>
<typedef-decl name="yk_column_info" type-id="3068f389" id="d4649178"/>
<typedef-decl name="yk_commit_mode" type-id="603c55ee" id="860b774a"/>
<typedef-decl name="yk_corpus" type-id="e403181a" id="3cda0ca5"/>
<typedef-decl name="yk_corpus_options" type-id="7b6a99bb" id="e9a11900"/>
<typedef-decl name="yk_csr" type-id="735cee0a" id="f66b869f"/>
<typedef-decl name="yk_dataset" type-id="913a4466" id="88c3332f"/>
<typedef-decl name="yk_dataset_options" type-id="eb4c1f1f" id="bf58a92e"/>
<typedef-decl name="yk_datum" type-id="a31a8795" id="0e9f3488"/>
<typedef-decl name="yk_dedup_options" type-id="1484d25b" id="c394aae2"/>
<typedef-decl name="yk_dedup_sink" type-id="de892f50" id="aeeac2c7"/>
<typedef-decl name="yk_dedup_summary" type-id="674167b9" id="00725504"/>
<typedef-decl name="yk_device_info" type-id="dfbdfe1d" id="93fd9234"/>
<typedef-decl name="yk_device_kind" type-id="a4d020ae" id="c4967c9a"/>
<typedef-decl name="yk_device_list" type-id="8466b789" id="f9546010"/>
<typedef-decl name="yk_device_stats" type-id="b6f1d9c4" id="9e52c6eb"/>
<typedef-decl name="yk_device_traits" type-id="42a2de00" id="90c9fc7d"/>
<typedef-decl name="yk_emitter" type-id="b40fd14c" id="9b11b731"/>
<typedef-decl name="yk_energy" type-id="51095df6" id="bc419069"/>
<typedef-decl name="yk_energy_meter" type-id="a7bff170" id="2e8d5c63"/>
<typedef-decl name="yk_energy_options" type-id="d9557d2f" id="3761568c"/>
<typedef-decl name="yk_extent" type-id="f16765b2" id="2e281835"/>
<typedef-decl name="yk_field" type-id="fb39514f" id="916fd003"/>
<typedef-decl name="yk_file_info" type-id="44ffd365" id="e547b5ac"/>
<typedef-decl name="yk_fill_function" type-id="a22fc91d" id="a702ac35"/>
<typedef-decl name="yk_governor" type-id="4f9a81c4" id="29b5508f"/>
<typedef-decl name="yk_governor_device" type-id="b725b7cf" id="52bb213a"/>
<typedef-decl name="yk_governor_means" type-id="9e6871fa" id="02323b26"/>
<typedef-decl name="yk_governor_options" type-id="f2bdd399" id="d25922ce"/>
<typedef-decl name="yk_governor_rule" type-id="0536013a" id="c5069c0e"/>
<typedef-decl name="yk_graph" type-id="280344e6" id="12c4fa8b"/>
<typedef-decl name="yk_grid" type-id="8e5c0ec6" id="27711cd5"/>
<typedef-decl name="yk_header" type-id="c8218748" id="8f55611c"/>
<typedef-decl name="yk_indexing" type-id="1be73735" id="47ec29d9"/>
<typedef-decl name="yk_journal" type-id="0e932859" id="fac9ab94"/>
<typedef-decl name="yk_journal_options" type-id="5113917c" id="eda08729"/>
<typedef-decl name="yk_kernel_argument" type-id="b5a97c67" id="aee9cc6a"/>
<typedef-decl name="yk_kernel_code" type-id="ac30eefd" id="0e2fabd0"/>
<typedef-decl name="yk_kernel_grid" type-id="4d411849" id="49265405"/>
<typedef-decl name="yk_kernel_operator" type-id="b1e2a868" id="1d519621"/>
<typedef-decl name="yk_kernel_role" type-id="63162c01" id="529f3ea5"/>
<typedef-decl name="yk_kernel_work" type-id="b50961e5" id="900d3ed4"/>
<typedef-decl name="yk_key_batch" type-id="0e85787a" id="03d6e103"/>
<typedef-decl name="yk_kmeans_init" type-id="1622125f" id="481f0f23"/>
<typedef-decl name="yk_kmeans_model" type-id="766210d1" id="96db280a"/>
<typedef-decl name="yk_kmeans_options" type-id="0cacfa9a" id="792dc935"/>
<typedef-decl name="yk_kmeans_round" type-id="15baf4b4" id="91dac5eb"/>
<typedef-decl name="yk_knn_options" type-id="11792536" id="eb92d2b3"/>
<typedef-decl name="yk_language" type-id="f20a32b3" id="7f36a47f"/>
<typedef-decl name="yk_lease" type-id="9bcaf11c" id="289ece3d"/>
<typedef-decl name="yk_leased_job" type-id="37db668c" id="a37af33f"/>
<typedef-decl name="yk_leased_round" type-id="555089eb" id="f39d57ec"/>
<typedef-decl name="yk_leases" type-id="af7a11bd" id="3ffec4ca"/>
<typedef-decl name="yk_loader" type-id="334b0a49" id="e39c3a16"/>
<typedef-decl name="yk_mapreduce" type-id="ecb7b0e6" id="1b95b987"/>
<typedef-decl name="yk_match_sink" type-id="de424b1b" id="78134078"/>
<typedef-decl name="yk_matches" type-id="374030bf" id="ae115d52"/>
<typedef-decl name="yk_memory" type-id="b4d9f3d9" id="815a8aa2"/>
<typedef-decl name="yk_merge_mode" type-id="a080edf3" id="e3919537"/>
<typedef-decl name="yk_message" type-id="0c4a4bbd" id="3b9012e0"/>
<typedef-decl name="yk_message_kind" type-id="0819a507" id="9fa1e75b"/>
<typedef-decl name="yk_message_level" type-id="004f8371" id="0c53ad35"/>
<typedef-decl name="yk_metric" type-id="2db4f9b9" id="f2bce5dd"/>
<typedef-decl name="yk_missing" type-id="f76bbbef" id="8668ddcb"/>
<typedef-decl name="yk_mlp_columns" type-id="b201199d" id="f29d5fe4"/>
<typedef-decl name="yk_mlp_epoch" type-id="1aafcf6f" id="b976088e"/>
<typedef-decl name="yk_mlp_layer" type-id="23d7ce8b" id="9a5f859e"/>
<typedef-decl name="yk_mlp_model" type-id="1c2007b3" id="0fdd74b2"/>
<typedef-decl name="yk_mlp_moments" type-id="7b803c3b" id="7eedb772"/>
<typedef-decl name="yk_mlp_options" type-id="0df9fda8" id="36f8890d"/>
<typedef-decl name="yk_native" type-id="a05623b9" id="3499da4e"/>
<typedef-decl name="yk_native_buffer" type-id="bea5e09c" id="bab20399"/>
<typedef-decl name="yk_native_function" type-id="335c70e7" id="e1382a43"/>
<typedef-decl name="yk_needs" type-id="d48b3d07" id="714b4596"/>
<typedef-decl name="yk_node" type-id="7090eaaa" id="2bc44ab1"/>
<typedef-decl name="yk_number_type" type-id="c304c04d" id="5043ef79"/>
<typedef-decl name="yk_operator" type-id="a6bdf4ee" id="9c3b5391"/>
<typedef-decl name="yk_operator_mode" type-id="29aa8a25" id="68082e11"/>
<typedef-decl name="yk_optimizer" type-id="5781d38c" id="16ebabc0"/>
<typedef-decl name="yk_parameter_spec" type-id="f3be7235" id="4dfd01aa"/>
<typedef-decl name="yk_parameter_type" type-id="736114fd" id="06b8a141"/>
<typedef-decl name="yk_pipeline" type-id="35879c08" id="9553af17"/>
<typedef-decl name="yk_pipeline_fact" type-id="8a04cbcf" id="3f9046d6"/>
<typedef-decl name="yk_pipeline_options" type-id="732d6d95" id="f68a86e6"/>
<typedef-decl name="yk_plugin" type-id="d415e449" id="6aa4139e"/>
<typedef-decl name="yk_plugin_note" type-id="3d800b6e" id="6c2ad4d3"/>
<typedef-decl name="yk_port_spec" type-id="11b16815" id="13a15228"/>
<typedef-decl name="yk_port_type" type-id="f9f6441b" id="f27b0247"/>
<typedef-decl name="yk_power_sample" type-id="779c3852" id="c97ea01d"/>
<typedef-decl name="yk_power_scope" type-id="d8f8c5e9" id="3ee7778d"/>
<typedef-decl name="yk_prediction_sink" type-id="d3d19e7f" id="933a6c1a"/>
<typedef-decl name="yk_predictions" type-id="e7d7f5a0" id="cf9e01f9"/>
<typedef-decl name="yk_program" type-id="d772ed9e" id="627a485f"/>
<typedef-decl name="yk_progress" type-id="5a7ca5f1" id="d73f0f82"/>
<typedef-decl name="yk_quoting" type-id="5f675318" id="8e81bb34"/>
<typedef-decl name="yk_ranks" type-id="e502be64" id="09df9000"/>
<typedef-decl name="yk_record" type-id="415d5b8b" id="15151178"/>
<typedef-decl name="yk_record_batch" type-id="6d6958a4" id="f001ea1b"/>
<typedef-decl name="yk_record_field" type-id="fc8fbd00" id="13bbc487"/>
<typedef-decl name="yk_record_format" type-id="066b92ae" id="d13f4df2"/>
<typedef-decl name="yk_record_schema" type-id="7b10cb57" id="6a1ecbd6"/>
<typedef-decl name="yk_record_type" type-id="ac9a1659" id="4176daed"/>
<typedef-decl name="yk_reduction" type-id="e1efea73" id="9208715e"/>
<typedef-decl name="yk_result_arrays" type-id="d33663d2" id="02069d9f"/>
<typedef-decl name="yk_route" type-id="8760f4f6" id="5a0b4bba"/>
<typedef-decl name="yk_row_groups" type-id="01cf3477" id="be1640a8"/>
<typedef-decl name="yk_row_pairs" type-id="2ad34f6c" id="95a7c03d"/>
<typedef-decl name="yk_runtime" type-id="a42b8786" id="065c882f"/>
<typedef-decl name="yk_runtime_options" type-id="fe20fa7f" id="0ba79e2e"/>
<typedef-decl name="yk_runtime_stats" type-id="deb4c926" id="e67153e3"/>
<typedef-decl name="yk_scaling" type-id="3753d5ba" id="e82888b6"/>
<typedef-decl name="yk_shape" type-id="6a43ea7b" id="5762631a"/>
<typedef-decl name="yk_similar_options" type-id="48fd9c12" id="4b0e93c3"/>
<typedef-decl name="yk_similarity" type-id="ce5a58ee" id="9f53ecc2"/>
<typedef-decl name="yk_slide_class" type-id="565c085c" id="0a0dd761"/>
<typedef-decl name="yk_slide_classify_options" type-id="64baf48f" id="125b51bc"/>
<typedef-decl name="yk_slide_map" type-id="e73ef29a" id="d02ee73f"/>
<typedef-decl name="yk_slide_model" type-id="70ef52c1" id="d4443d7c"/>
<typedef-decl name="yk_slide_tile" type-id="58f03700" id="65876e0b"/>
<typedef-decl name="yk_slide_train_options" type-id="d2448817" id="490b0256"/>
<typedef-decl name="yk_span" type-id="7a7d12e6" id="f59b4dfd"/>
<typedef-decl name="yk_sparse" type-id="5f3e274a" id="884cf8b1"/>
<typedef-decl name="yk_sparse_info" type-id="27bc37fb" id="f439ab32"/>
<typedef-decl name="yk_sparse_options" type-id="b0d0a6eb" id="f997a144"/>
<typedef-decl name="yk_state" type-id="4f321343" id="c459e86a"/>
<typedef-decl name="yk_status" type-id="eada25a7" id="32b101cb"/>
<array-type-def dimensions="1" type-id="58c27e24" size-in-bits="2048" id="c0debadf">
<subrange length="32" type-id="f0981eeb" id="ae5bde82"/></array-type-def>
<typedef-decl name="yk_step" type-id="d04df06c" id="42b93373"/>
<typedef-decl name="yk_step_type" type-id="a3f51da1" id="778e5d4c"/>
<typedef-decl name="yk_stream" type-id="2aec565e" id="cf71b111"/>
<typedef-decl name="yk_sum" type-id="8cdac9d1" id="b4e47184"/>
<typedef-decl name="yk_sum_device" type-id="8950a5fc" id="9198c48f"/>
<typedef-decl name="yk_sum_round" type-id="cac9efda" id="e0f22c6f"/>
<typedef-decl name="yk_table_options" type-id="66c23843" id="4f6b28aa"/>
<typedef-decl name="yk_take_function" type-id="ce6fb922" id="b65b88ff"/>
<typedef-decl name="yk_task" type-id="311d99e3" id="76fb1f28"/>
<typedef-decl name="yk_task_event" type-id="2a95ed4c" id="fd94128f"/>
<typedef-decl name="yk_term" type-id="60c281ec" id="c46f7243"/>
<typedef-decl name="yk_text_range" type-id="b0f84093" id="b4a6a164"/>
<typedef-decl name="yk_variant" type-id="324bb49f" id="5c5c9d8a"/>
<array-type-def dimensions="1" type-id="9c313c2d" size-in-bits="128" id="c1c22e6c">
<subrange length="2" type-id="f0981eeb" id="52efc4ef"/></array-type-def>
<type-decl name="unnamed-enum-underlying-type-32" is-anonymous="yes" size-in-bits="32" alignment-in-bits="32" id="9cac1fee"/>
<type-decl name="unsigned char" size-in-bits="8" id="002ac4a6"/>
<type-decl name="unsigned int" size-in-bits="32" id="f0981eed"/>
<type-decl name="unsigned long int" size-in-bits="64" id="f0981eeb"/>
<type-decl name="unsigned short int" size-in-bits="16" id="f0981eec"/>
<array-type-def dimensions="1" type-id="2094b15b" size-in-bits="256" id="e6d32913">
<subrange length="4" type-id="f0981eeb" id="16fe7105"/></array-type-def>
<array-type-def dimensions="1" type-id="aee9cc6a" size-in-bits="8192" id="4f9e9aa0">
<subrange length="32" type-id="f0981eeb" id="ae5bde82"/></array-type-def>
<array-type-def dimensions="1" type-id="0e2fabd0" size-in-bits="512" id="a5cec06f">
<subrange length="2" type-id="f0981eeb" id="52efc4ef"/></array-type-def>
<array-type-def dimensions="1" type-id="f59b4dfd" size-in-bits="12288" id="d8569060">
<subrange length="64" type-id="f0981eeb" id="b10be967"/></array-type-def>
<pointer-type-def type-id="aa12d1ba" size-in-bits="64" id="822cd80b"/>
<pointer-type-def type-id="ec1ed955" size-in-bits="64" id="dca988a5"/>
<pointer-type-def type-id="a4036571" size-in-bits="64" id="570f8c59"/>
<pointer-type-def type-id="bb4788fa" size-in-bits="64" id="cecf4ea7"/>
<pointer-type-def type-id="010ae0b9" size-in-bits="64" id="e4c6fa61"/>
<pointer-type-def type-id="79bd3751" size-in-bits="64" id="c65a1f29"/>
<pointer-type-def type-id="b9c9a5c0" size-in-bits="64" id="32246342"/>
<pointer-type-def type-id="0a76c370" size-in-bits="64" id="88c6b12a"/>
<pointer-type-def type-id="b076d014" size-in-bits="64" id="3664a316"/>
<pointer-type-def type-id="d2caaf2b" size-in-bits="64" id="8bd463df"/>
<pointer-type-def type-id="b1e12c0c" size-in-bits="64" id="94073706"/>
<pointer-type-def type-id="53ca7924" size-in-bits="64" id="3d731196"/>
<pointer-type-def type-id="bf070e9d" size-in-bits="64" id="e90765b1"/>
<pointer-type-def type-id="99024cde" size-in-bits="64" id="9acfc380"/>
<pointer-type-def type-id="4cd0e187" size-in-bits="64" id="3580b083"/>
<pointer-type-def type-id="e900faa1" size-in-bits="64" id="7aa87fe5"/>
<pointer-type-def type-id="88580521" size-in-bits="64" id="744ce64d"/>
<pointer-type-def type-id="a4587c92" size-in-bits="64" id="81888a7c"/>
<pointer-type-def type-id="55497850" size-in-bits="64" id="7481eb7a"/>
<pointer-type-def type-id="9ba8c6ce" size-in-bits="64" id="ddba6578"/>
<pointer-type-def type-id="82f3a7ad" size-in-bits="64" id="384bdad9"/>
<pointer-type-def type-id="1441486b" size-in-bits="64" id="cb3aa977"/>
<pointer-type-def type-id="c894953d" size-in-bits="64" id="d8e6b335"/>
<pointer-type-def type-id="a84c031d" size-in-bits="64" id="26a90f95"/>
<pointer-type-def type-id="26a90f95" size-in-bits="64" id="9b23c9ad"/>
<qualified-type-def type-id="a84c031d" const="yes" id="9b45d938"/>
<pointer-type-def type-id="9b45d938" size-in-bits="64" id="80f4b756"/>
<pointer-type-def type-id="403dbc71" size-in-bits="64" id="e5f872ed"/>
<pointer-type-def type-id="cf382034" size-in-bits="64" id="bf9ca0ce"/>
<pointer-type-def type-id="2f65fc35" size-in-bits="64" id="2f219e71"/>
<pointer-type-def type-id="65aace53" size-in-bits="64" id="ae5f0d87"/>
<pointer-type-def type-id="cf04f871" size-in-bits="64" id="6197cadd"/>
<pointer-type-def type-id="fe5207bc" size-in-bits="64" id="ade0edd6"/>
<pointer-type-def type-id="9a8ddd18" size-in-bits="64" id="36fb15c2"/>
<pointer-type-def type-id="6b4b1897" size-in-bits="64" id="4f21b143"/>
<qualified-type-def type-id="80f4b756" const="yes" id="b99c00c9"/>
<pointer-type-def type-id="b99c00c9" size-in-bits="64" id="13956559"/>
<pointer-type-def type-id="e258e5ca" size-in-bits="64" id="c75d7454"/>
<pointer-type-def type-id="db494e9f" size-in-bits="64" id="33d78b4b"/>
<pointer-type-def type-id="80f4b756" size-in-bits="64" id="7d3cd834"/>
<pointer-type-def type-id="7d3cd834" size-in-bits="64" id="44c8373a"/>
<qualified-type-def type-id="a0eb0f08" const="yes" id="c80c3491"/>
<pointer-type-def type-id="c80c3491" size-in-bits="64" id="a6370261"/>
<qualified-type-def type-id="3ff5601b" const="yes" id="922df12b"/>
<pointer-type-def type-id="922df12b" size-in-bits="64" id="1f526493"/>
<qualified-type-def type-id="9da381c4" const="yes" id="f07b7694"/>
<pointer-type-def type-id="f07b7694" size-in-bits="64" id="505bed1a"/>
<qualified-type-def type-id="8f92235e" const="yes" id="b9930aae"/>
<pointer-type-def type-id="b9930aae" size-in-bits="64" id="a6798dcc"/>
<qualified-type-def type-id="84d4b77a" const="yes" id="66f5004a"/>
<pointer-type-def type-id="66f5004a" size-in-bits="64" id="73af9720"/>
<qualified-type-def type-id="1d08a440" const="yes" id="6faf5650"/>
<pointer-type-def type-id="6faf5650" size-in-bits="64" id="4b05220e"/>
<qualified-type-def type-id="a8df0239" const="yes" id="803b3569"/>
<pointer-type-def type-id="803b3569" size-in-bits="64" id="2034d879"/>
<qualified-type-def type-id="2cce8a92" const="yes" id="d80b8f62"/>
<pointer-type-def type-id="d80b8f62" size-in-bits="64" id="62328e58"/>
<qualified-type-def type-id="c83d5f1e" const="yes" id="ce64926e"/>
<pointer-type-def type-id="ce64926e" size-in-bits="64" id="2c52410c"/>
<qualified-type-def type-id="a1eba6a7" const="yes" id="5e182977"/>
<pointer-type-def type-id="5e182977" size-in-bits="64" id="7d091d67"/>
<pointer-type-def type-id="c9892831" size-in-bits="64" id="cef692b5"/>
<qualified-type-def type-id="7a40cd1d" const="yes" id="3cc8236d"/>
<pointer-type-def type-id="3cc8236d" size-in-bits="64" id="f60f88c5"/>
<qualified-type-def type-id="7f01760a" const="yes" id="481a2dba"/>
<pointer-type-def type-id="481a2dba" size-in-bits="64" id="1135b9b0"/>
<qualified-type-def type-id="6b780169" const="yes" id="8f598079"/>
<pointer-type-def type-id="8f598079" size-in-bits="64" id="fce502a9"/>
<qualified-type-def type-id="d254e78c" const="yes" id="d089355c"/>
<pointer-type-def type-id="d089355c" size-in-bits="64" id="bdff28c2"/>
<qualified-type-def type-id="d4649178" const="yes" id="4f32aa08"/>
<pointer-type-def type-id="4f32aa08" size-in-bits="64" id="cec1d386"/>
<pointer-type-def type-id="3b6fcbd6" size-in-bits="64" id="b50896a8"/>
<qualified-type-def type-id="e9a11900" const="yes" id="762597f0"/>
<pointer-type-def type-id="762597f0" size-in-bits="64" id="d72e0c2e"/>
<qualified-type-def type-id="f66b869f" const="yes" id="116e3b6f"/>
<pointer-type-def type-id="116e3b6f" size-in-bits="64" id="b5874d9f"/>
<qualified-type-def type-id="88c3332f" const="yes" id="2c76d31f"/>
<pointer-type-def type-id="2c76d31f" size-in-bits="64" id="340e7c6f"/>
<pointer-type-def type-id="7894a152" size-in-bits="64" id="b5db0af4"/>
<qualified-type-def type-id="bf58a92e" const="yes" id="9d75275e"/>
<pointer-type-def type-id="9d75275e" size-in-bits="64" id="536d1b9c"/>
<qualified-type-def type-id="c394aae2" const="yes" id="12155b32"/>
<pointer-type-def type-id="12155b32" size-in-bits="64" id="8f9e66c8"/>
<qualified-type-def type-id="aeeac2c7" const="yes" id="4bb31af7"/>
<pointer-type-def type-id="4bb31af7" size-in-bits="64" id="07f349e7"/>
<qualified-type-def type-id="93fd9234" const="yes" id="a2616e84"/>
<pointer-type-def type-id="a2616e84" size-in-bits="64" id="4d613bea"/>
<pointer-type-def type-id="2bac619b" size-in-bits="64" id="3b71f147"/>
<qualified-type-def type-id="f9546010" const="yes" id="5fd924a0"/>
<pointer-type-def type-id="5fd924a0" size-in-bits="64" id="6cd4853e"/>
<qualified-type-def type-id="90c9fc7d" const="yes" id="a3e69fcd"/>
<pointer-type-def type-id="a3e69fcd" size-in-bits="64" id="eb0db8a5"/>
<pointer-type-def type-id="bb61108c" size-in-bits="64" id="d4426696"/>
<qualified-type-def type-id="2e8d5c63" const="yes" id="dd949e33"/>
<pointer-type-def type-id="dd949e33" size-in-bits="64" id="e9f4e15b"/>
<qualified-type-def type-id="3761568c" const="yes" id="153864fc"/>
<pointer-type-def type-id="153864fc" size-in-bits="64" id="3dc6bce2"/>
<qualified-type-def type-id="2e281835" const="yes" id="bbe772c5"/>
<pointer-type-def type-id="bbe772c5" size-in-bits="64" id="bc59ee3d"/>
<qualified-type-def type-id="e547b5ac" const="yes" id="b1886c1c"/>
<pointer-type-def type-id="b1886c1c" size-in-bits="64" id="afc25902"/>
<pointer-type-def type-id="be5ae622" size-in-bits="64" id="f7ed9dcc"/>
<qualified-type-def type-id="52bb213a" const="yes" id="d00cfc6a"/>
<pointer-type-def type-id="d00cfc6a" size-in-bits="64" id="c47118c0"/>
<qualified-type-def type-id="d25922ce" const="yes" id="21fd3b9e"/>
<pointer-type-def type-id="21fd3b9e" size-in-bits="64" id="35a4fc5c"/>
<qualified-type-def type-id="12c4fa8b" const="yes" id="6a56199b"/>
<pointer-type-def type-id="6a56199b" size-in-bits="64" id="168a71a3"/>
<qualified-type-def type-id="fac9ab94" const="yes" id="436823a4"/>
<pointer-type-def type-id="436823a4" size-in-bits="64" id="aaeff88a"/>
<qualified-type-def type-id="eda08729" const="yes" id="bbde9e39"/>
<pointer-type-def type-id="bbde9e39" size-in-bits="64" id="d272d7e9"/>
<qualified-type-def type-id="1d519621" const="yes" id="d081bb71"/>
<pointer-type-def type-id="d081bb71" size-in-bits="64" id="9739f041"/>
<qualified-type-def type-id="900d3ed4" const="yes" id="596e0ee4"/>
<pointer-type-def type-id="596e0ee4" size-in-bits="64" id="96414e4a"/>
<qualified-type-def type-id="96db280a" const="yes" id="c40c28fa"/>
<pointer-type-def type-id="c40c28fa" size-in-bits="64" id="6f243f70"/>
<qualified-type-def type-id="792dc935" const="yes" id="8fce4d45"/>
<pointer-type-def type-id="8fce4d45" size-in-bits="64" id="d0c3e5bd"/>
<qualified-type-def type-id="91dac5eb" const="yes" id="364d93db"/>
<pointer-type-def type-id="364d93db" size-in-bits="64" id="6d1fe463"/>
<qualified-type-def type-id="eb92d2b3" const="yes" id="92f4b6c3"/>
<pointer-type-def type-id="92f4b6c3" size-in-bits="64" id="403bf0cb"/>
<qualified-type-def type-id="289ece3d" const="yes" id="2f15b36d"/>
<pointer-type-def type-id="2f15b36d" size-in-bits="64" id="662938c5"/>
<qualified-type-def type-id="a37af33f" const="yes" id="dc92a2ef"/>
<pointer-type-def type-id="dc92a2ef" size-in-bits="64" id="ffd63c1f"/>
<qualified-type-def type-id="f39d57ec" const="yes" id="4483449c"/>
<pointer-type-def type-id="4483449c" size-in-bits="64" id="90a52a82"/>
<qualified-type-def type-id="e39c3a16" const="yes" id="7e946e26"/>
<pointer-type-def type-id="7e946e26" size-in-bits="64" id="4fa93ce4"/>
<qualified-type-def type-id="1b95b987" const="yes" id="d9d86ef7"/>
<pointer-type-def type-id="d9d86ef7" size-in-bits="64" id="ccb685e7"/>
<qualified-type-def type-id="78134078" const="yes" id="9a450d48"/>
<pointer-type-def type-id="9a450d48" size-in-bits="64" id="3cb41146"/>
<qualified-type-def type-id="ae115d52" const="yes" id="34b28fa2"/>
<pointer-type-def type-id="34b28fa2" size-in-bits="64" id="7d17f318"/>
<qualified-type-def type-id="815a8aa2" const="yes" id="8257f792"/>
<pointer-type-def type-id="8257f792" size-in-bits="64" id="e87af6a8"/>
<qualified-type-def type-id="3b9012e0" const="yes" id="00e6ff30"/>
<pointer-type-def type-id="00e6ff30" size-in-bits="64" id="85a395ee"/>
<qualified-type-def type-id="b976088e" const="yes" id="299b893e"/>
<pointer-type-def type-id="299b893e" size-in-bits="64" id="93d8ca7c"/>
<qualified-type-def type-id="0fdd74b2" const="yes" id="6c704a42"/>
<pointer-type-def type-id="6c704a42" size-in-bits="64" id="1cc521b8"/>
<qualified-type-def type-id="36f8890d" const="yes" id="e09cbcbd"/>
<pointer-type-def type-id="e09cbcbd" size-in-bits="64" id="2dbce1b5"/>
<qualified-type-def type-id="3499da4e" const="yes" id="55a3ecbe"/>
<pointer-type-def type-id="55a3ecbe" size-in-bits="64" id="650d6cfc"/>
<qualified-type-def type-id="bab20399" const="yes" id="43ac6409"/>
<pointer-type-def type-id="43ac6409" size-in-bits="64" id="ab61a319"/>
<qualified-type-def type-id="2bc44ab1" const="yes" id="b77a2321"/>
<pointer-type-def type-id="b77a2321" size-in-bits="64" id="e0452a51"/>
<qualified-type-def type-id="9c3b5391" const="yes" id="c63bf101"/>
<pointer-type-def type-id="c63bf101" size-in-bits="64" id="3b5ca6b1"/>
<qualified-type-def type-id="4dfd01aa" const="yes" id="fe2b257a"/>
<pointer-type-def type-id="fe2b257a" size-in-bits="64" id="6debbcf0"/>
<qualified-type-def type-id="9553af17" const="yes" id="a9a40147"/>
<pointer-type-def type-id="a9a40147" size-in-bits="64" id="7a2e3e97"/>
<qualified-type-def type-id="3f9046d6" const="yes" id="f07acce6"/>
<pointer-type-def type-id="f07acce6" size-in-bits="64" id="5d506524"/>
<pointer-type-def type-id="be12d46a" size-in-bits="64" id="7b0e640c"/>
<qualified-type-def type-id="f68a86e6" const="yes" id="82556a16"/>
<pointer-type-def type-id="82556a16" size-in-bits="64" id="68763c74"/>
<qualified-type-def type-id="13a15228" const="yes" id="3a652d38"/>
<pointer-type-def type-id="3a652d38" size-in-bits="64" id="ff45f356"/>
<qualified-type-def type-id="c97ea01d" const="yes" id="a9dac08d"/>
<pointer-type-def type-id="a9dac08d" size-in-bits="64" id="0a5d46e5"/>
<qualified-type-def type-id="933a6c1a" const="yes" id="32334d0a"/>
<pointer-type-def type-id="32334d0a" size-in-bits="64" id="26c26960"/>
<qualified-type-def type-id="cf9e01f9" const="yes" id="9c1c9d89"/>
<pointer-type-def type-id="9c1c9d89" size-in-bits="64" id="640c2799"/>
<qualified-type-def type-id="627a485f" const="yes" id="688da18f"/>
<pointer-type-def type-id="688da18f" size-in-bits="64" id="3bf576bf"/>
<qualified-type-def type-id="d73f0f82" const="yes" id="3765c012"/>
<pointer-type-def type-id="3765c012" size-in-bits="64" id="6d2d9828"/>
<qualified-type-def type-id="15151178" const="yes" id="0397e1e8"/>
<pointer-type-def type-id="0397e1e8" size-in-bits="64" id="6a186466"/>
<qualified-type-def type-id="f001ea1b" const="yes" id="a7d833cb"/>
<pointer-type-def type-id="a7d833cb" size-in-bits="64" id="1a59ab33"/>
<qualified-type-def type-id="13bbc487" const="yes" id="43e39617"/>
<pointer-type-def type-id="43e39617" size-in-bits="64" id="1c458207"/>
<qualified-type-def type-id="6a1ecbd6" const="yes" id="554fcd66"/>
<pointer-type-def type-id="554fcd66" size-in-bits="64" id="98a02ea4"/>
<qualified-type-def type-id="9208715e" const="yes" id="99ca720e"/>
<pointer-type-def type-id="99ca720e" size-in-bits="64" id="3db1aeac"/>
<qualified-type-def type-id="be1640a8" const="yes" id="f7bba438"/>
<pointer-type-def type-id="f7bba438" size-in-bits="64" id="0e634856"/>
<qualified-type-def type-id="95a7c03d" const="yes" id="18bc314d"/>
<pointer-type-def type-id="18bc314d" size-in-bits="64" id="5741c525"/>
<qualified-type-def type-id="065c882f" const="yes" id="0e49955f"/>
<pointer-type-def type-id="0e49955f" size-in-bits="64" id="f2d6472f"/>
<qualified-type-def type-id="0ba79e2e" const="yes" id="a10b449e"/>
<pointer-type-def type-id="a10b449e" size-in-bits="64" id="38bd275c"/>
<qualified-type-def type-id="5762631a" const="yes" id="6f05ca2a"/>
<pointer-type-def type-id="6f05ca2a" size-in-bits="64" id="c61cfe00"/>
<pointer-type-def type-id="1cc7b03b" size-in-bits="64" id="8626afaf"/>
<qualified-type-def type-id="4b0e93c3" const="yes" id="60833a13"/>
<pointer-type-def type-id="60833a13" size-in-bits="64" id="2794a7bb"/>
<qualified-type-def type-id="0a0dd761" const="yes" id="fc1435f1"/>
<pointer-type-def type-id="fc1435f1" size-in-bits="64" id="aed0c7c1"/>
<qualified-type-def type-id="125b51bc" const="yes" id="447eba0c"/>
<pointer-type-def type-id="447eba0c" size-in-bits="64" id="f97f09d2"/>
<qualified-type-def type-id="d4443d7c" const="yes" id="6e29b3cc"/>
<pointer-type-def type-id="6e29b3cc" size-in-bits="64" id="51a63312"/>
<qualified-type-def type-id="65876e0b" const="yes" id="b014d51b"/>
<pointer-type-def type-id="b014d51b" size-in-bits="64" id="61cb9c23"/>
<qualified-type-def type-id="490b0256" const="yes" id="019bf0e6"/>
<pointer-type-def type-id="019bf0e6" size-in-bits="64" id="547c1124"/>
<qualified-type-def type-id="f59b4dfd" const="yes" id="4abb552d"/>
<pointer-type-def type-id="4abb552d" size-in-bits="64" id="abe6da05"/>
<qualified-type-def type-id="884cf8b1" const="yes" id="48544961"/>
<pointer-type-def type-id="48544961" size-in-bits="64" id="27af6111"/>
<qualified-type-def type-id="f439ab32" const="yes" id="3d577b22"/>
<pointer-type-def type-id="3d577b22" size-in-bits="64" id="98b6ad98"/>
<pointer-type-def type-id="d0fb04e3" size-in-bits="64" id="9f9fbf4f"/>
<qualified-type-def type-id="f997a144" const="yes" id="608a6874"/>
<pointer-type-def type-id="608a6874" size-in-bits="64" id="57e24bfa"/>
<qualified-type-def type-id="42b93373" const="yes" id="7af2d503"/>
<pointer-type-def type-id="7af2d503" size-in-bits="64" id="b5458f8b"/>
<qualified-type-def type-id="778e5d4c" const="yes" id="9eb9c33c"/>
<pointer-type-def type-id="9eb9c33c" size-in-bits="64" id="f46e1ba2"/>
<pointer-type-def type-id="542881c2" size-in-bits="64" id="d279078c"/>
<qualified-type-def type-id="f46e1ba2" const="yes" id="4499ecad"/>
<pointer-type-def type-id="4499ecad" size-in-bits="64" id="854f5885"/>
<qualified-type-def type-id="cf71b111" const="yes" id="9e661021"/>
<pointer-type-def type-id="9e661021" size-in-bits="64" id="65ab4151"/>
<qualified-type-def type-id="b4e47184" const="yes" id="5271f054"/>
<pointer-type-def type-id="5271f054" size-in-bits="64" id="475d965a"/>
<qualified-type-def type-id="4f6b28aa" const="yes" id="b84b6c5a"/>
<pointer-type-def type-id="b84b6c5a" size-in-bits="64" id="8ebbb450"/>
<qualified-type-def type-id="76fb1f28" const="yes" id="29dfdbd8"/>
<pointer-type-def type-id="29dfdbd8" size-in-bits="64" id="dd673df6"/>
<qualified-type-def type-id="fd94128f" const="yes" id="e324f75f"/>
<pointer-type-def type-id="e324f75f" size-in-bits="64" id="08318d2f"/>
<qualified-type-def type-id="5c5c9d8a" const="yes" id="dadf3e7a"/>
<pointer-type-def type-id="dadf3e7a" size-in-bits="64" id="dd6f17f0"/>
<pointer-type-def type-id="92594f55" size-in-bits="64" id="2e9dc659"/>
<pointer-type-def type-id="07db486a" size-in-bits="64" id="f67b354c"/>
<pointer-type-def type-id="633763ab" size-in-bits="64" id="b60c5827"/>
<pointer-type-def type-id="22967b75" size-in-bits="64" id="631b6191"/>
<pointer-type-def type-id="f0814222" size-in-bits="64" id="db9bd804"/>
<pointer-type-def type-id="96ee6f42" size-in-bits="64" id="ec363ef4"/>
<pointer-type-def type-id="a0eb0f08" size-in-bits="64" id="7408d286"/>
<pointer-type-def type-id="a6c45d85" size-in-bits="64" id="361f7a7d"/>
<pointer-type-def type-id="32a09a7b" size-in-bits="64" id="e5948faf"/>
<pointer-type-def type-id="a6cd9404" size-in-bits="64" id="b0c14d86"/>
<pointer-type-def type-id="481af2a3" size-in-bits="64" id="febd4b67"/>
<pointer-type-def type-id="54f5c552" size-in-bits="64" id="11e3bb24"/>
<pointer-type-def type-id="0d1b2c90" size-in-bits="64" id="5879f7ca"/>
<pointer-type-def type-id="50663ae1" size-in-bits="64" id="786a0cf5"/>
<pointer-type-def type-id="178f36bd" size-in-bits="64" id="4c6f26f1"/>
<pointer-type-def type-id="83704ef4" size-in-bits="64" id="d60e3216"/>
<pointer-type-def type-id="f4ccd6d1" size-in-bits="64" id="5843793d"/>
<pointer-type-def type-id="5de41f8f" size-in-bits="64" id="f4d49853"/>
<pointer-type-def type-id="f230bcfe" size-in-bits="64" id="68e92408"/>
<pointer-type-def type-id="95e97e5e" size-in-bits="64" id="7292109c"/>
<pointer-type-def type-id="3ff5601b" size-in-bits="64" id="4aafb922"/>
<pointer-type-def type-id="9da381c4" size-in-bits="64" id="cb785ebf"/>
<pointer-type-def type-id="b59d7dce" size-in-bits="64" id="78c01427"/>
<pointer-type-def type-id="9d7080e5" size-in-bits="64" id="c8803c39"/>
<pointer-type-def type-id="ff278a47" size-in-bits="64" id="c98c4e0b"/>
<pointer-type-def type-id="8dbc23f0" size-in-bits="64" id="de9cb64a"/>
<pointer-type-def type-id="5ff6c539" size-in-bits="64" id="cf2bc59d"/>
<pointer-type-def type-id="c6caf28d" size-in-bits="64" id="d64b4af1"/>
<pointer-type-def type-id="6cf640cc" size-in-bits="64" id="6294608e"/>
<pointer-type-def type-id="ede4ae44" size-in-bits="64" id="e94a4dbe"/>
<pointer-type-def type-id="83704ef5" size-in-bits="64" id="d60e3217"/>
<pointer-type-def type-id="b6d9f152" size-in-bits="64" id="d9e80d3c"/>
<pointer-type-def type-id="94a8b30d" size-in-bits="64" id="5563a9f1"/>
<pointer-type-def type-id="6f2d0472" size-in-bits="64" id="ef85fc9c"/>
<pointer-type-def type-id="32efe300" size-in-bits="64" id="17a94daa"/>
<pointer-type-def type-id="62c655e2" size-in-bits="64" id="dd08b7bc"/>
<pointer-type-def type-id="bdb2a124" size-in-bits="64" id="04275e16"/>
<pointer-type-def type-id="33c7dd67" size-in-bits="64" id="54823cdb"/>
<pointer-type-def type-id="2ea97d28" size-in-bits="64" id="caa804f2"/>
<pointer-type-def type-id="c860d366" size-in-bits="64" id="5acaff90"/>
<pointer-type-def type-id="73884224" size-in-bits="64" id="b85f2b66"/>
<pointer-type-def type-id="918a1c6a" size-in-bits="64" id="c9769dac"/>
<pointer-type-def type-id="8776285f" size-in-bits="64" id="f760abab"/>
<pointer-type-def type-id="5de91c55" size-in-bits="64" id="ac34ed09"/>
<pointer-type-def type-id="b85b7243" size-in-bits="64" id="9b2b0387"/>
<pointer-type-def type-id="c1a9e636" size-in-bits="64" id="c5388630"/>
<pointer-type-def type-id="3f73e0a6" size-in-bits="64" id="9f598350"/>
<pointer-type-def type-id="5b782662" size-in-bits="64" id="e8933474"/>
<pointer-type-def type-id="80e678d2" size-in-bits="64" id="23cc5374"/>
<pointer-type-def type-id="0ec9879f" size-in-bits="64" id="70f17d43"/>
<pointer-type-def type-id="bb3c4af4" size-in-bits="64" id="3185ef4e"/>
<pointer-type-def type-id="a890cb01" size-in-bits="64" id="fac42c2d"/>
<pointer-type-def type-id="deb8a829" size-in-bits="64" id="af9233d5"/>
<pointer-type-def type-id="4aa32307" size-in-bits="64" id="9b4ad00b"/>
<pointer-type-def type-id="35dbeadf" size-in-bits="64" id="b80ea593"/>
<pointer-type-def type-id="2e985ab8" size-in-bits="64" id="bfa74a52"/>
<pointer-type-def type-id="0a80f677" size-in-bits="64" id="e72e5943"/>
<pointer-type-def type-id="2c89bb84" size-in-bits="64" id="97d0a686"/>
<pointer-type-def type-id="23f72b1d" size-in-bits="64" id="d8729f99"/>
<pointer-type-def type-id="68159159" size-in-bits="64" id="824d4585"/>
<pointer-type-def type-id="8693b141" size-in-bits="64" id="7e7fddcd"/>
<pointer-type-def type-id="42d09e66" size-in-bits="64" id="e5f77760"/>
<pointer-type-def type-id="0be90456" size-in-bits="64" id="d8fbf950"/>
<pointer-type-def type-id="1f3619aa" size-in-bits="64" id="8e87d3cc"/>
<pointer-type-def type-id="c5e5281e" size-in-bits="64" id="411794e8"/>
<pointer-type-def type-id="73c1bff2" size-in-bits="64" id="a694502c"/>
<pointer-type-def type-id="0fc7c4fc" size-in-bits="64" id="71ccc2ae"/>
<pointer-type-def type-id="390a4904" size-in-bits="64" id="7aa28966"/>
<pointer-type-def type-id="5f8eec70" size-in-bits="64" id="c5eae722"/>
<pointer-type-def type-id="51763042" size-in-bits="64" id="66cd8bb4"/>
<pointer-type-def type-id="91bbb643" size-in-bits="64" id="f6425b3f"/>
<pointer-type-def type-id="278147c9" size-in-bits="64" id="d2c8187d"/>
<pointer-type-def type-id="d2169f99" size-in-bits="64" id="4bae7aad"/>
<pointer-type-def type-id="a8f311a8" size-in-bits="64" id="ce6fb922"/>
<pointer-type-def type-id="f7ac1358" size-in-bits="64" id="f0b503da"/>
<pointer-type-def type-id="77460fd5" size-in-bits="64" id="5c95d901"/>
<pointer-type-def type-id="a584f6bf" size-in-bits="64" id="ad6b7503"/>
<pointer-type-def type-id="a3c537e7" size-in-bits="64" id="27743d63"/>
<pointer-type-def type-id="4bb77e4b" size-in-bits="64" id="335c70e7"/>
<pointer-type-def type-id="66339771" size-in-bits="64" id="57501345"/>
<pointer-type-def type-id="207f428c" size-in-bits="64" id="c6840786"/>
<pointer-type-def type-id="2f5cbcb2" size-in-bits="64" id="705ffdf4"/>
<pointer-type-def type-id="b1c6394e" size-in-bits="64" id="eabd9cd0"/>
<pointer-type-def type-id="135e9439" size-in-bits="64" id="e0b38edd"/>
<pointer-type-def type-id="e2f7c430" size-in-bits="64" id="ba9449d2"/>
<pointer-type-def type-id="69a0c8fd" size-in-bits="64" id="54c41401"/>
<pointer-type-def type-id="89300ac7" size-in-bits="64" id="311c0b13"/>
<pointer-type-def type-id="14558d6c" size-in-bits="64" id="58f8d8ce"/>
<pointer-type-def type-id="fe081916" size-in-bits="64" id="123b1700"/>
<pointer-type-def type-id="cb0a2561" size-in-bits="64" id="a22fc91d"/>
<pointer-type-def type-id="09b3d948" size-in-bits="64" id="f3e002f2"/>
<pointer-type-def type-id="9657df14" size-in-bits="64" id="efd6a27e"/>
<pointer-type-def type-id="e51d605c" size-in-bits="64" id="74d59fe6"/>
<pointer-type-def type-id="3e143afd" size-in-bits="64" id="590af001"/>
<pointer-type-def type-id="22082cb3" size-in-bits="64" id="a90244b7"/>
<pointer-type-def type-id="61714ee8" size-in-bits="64" id="55d95b1a"/>
<pointer-type-def type-id="d230f412" size-in-bits="64" id="a8d16104"/>
<pointer-type-def type-id="40d7bba7" size-in-bits="64" id="4fed2f03"/>
<pointer-type-def type-id="5b5af09a" size-in-bits="64" id="58c27e24"/>
<pointer-type-def type-id="8408264f" size-in-bits="64" id="87d6eea3"/>
<pointer-type-def type-id="0f6f98ca" size-in-bits="64" id="82077dbc"/>
<pointer-type-def type-id="3bca7fc6" size-in-bits="64" id="3d6b89a0"/>
<pointer-type-def type-id="06becb0c" size-in-bits="64" id="2d3850e6"/>
<pointer-type-def type-id="5490637f" size-in-bits="64" id="5db70e53"/>
<pointer-type-def type-id="a574d2b1" size-in-bits="64" id="56c3bd8d"/>
<pointer-type-def type-id="7018cfc5" size-in-bits="64" id="e9dcce79"/>
<pointer-type-def type-id="a98dfece" size-in-bits="64" id="5bffafc0"/>
<pointer-type-def type-id="ae925957" size-in-bits="64" id="5194bd0b"/>
<pointer-type-def type-id="b94f270b" size-in-bits="64" id="8ee54f1f"/>
<pointer-type-def type-id="a8cf0be1" size-in-bits="64" id="f5b8af45"/>
<pointer-type-def type-id="d8b98d99" size-in-bits="64" id="59369cdd"/>
<pointer-type-def type-id="eb059057" size-in-bits="64" id="74a25bf3"/>
<pointer-type-def type-id="b73e54d2" size-in-bits="64" id="0bc07914"/>
<pointer-type-def type-id="1e4c0a8e" size-in-bits="64" id="5aab6330"/>
<pointer-type-def type-id="78b833b7" size-in-bits="64" id="10239d9b"/>
<pointer-type-def type-id="7f846e2b" size-in-bits="64" id="272f9e27"/>
<pointer-type-def type-id="377bb601" size-in-bits="64" id="02f0d065"/>
<pointer-type-def type-id="0f0fd493" size-in-bits="64" id="be50a567"/>
<pointer-type-def type-id="51ff0434" size-in-bits="64" id="70b65046"/>
<pointer-type-def type-id="4645e278" size-in-bits="64" id="5df59b7a"/>
<pointer-type-def type-id="5becd192" size-in-bits="64" id="05c37514"/>
<pointer-type-def type-id="c3ca29c8" size-in-bits="64" id="ef5df7ba"/>
<pointer-type-def type-id="13fce832" size-in-bits="64" id="0f5dbaac"/>
<pointer-type-def type-id="ef21c2f7" size-in-bits="64" id="151c87e3"/>
<pointer-type-def type-id="7253158a" size-in-bits="64" id="df076e3c"/>
<pointer-type-def type-id="a48381e2" size-in-bits="64" id="1d458554"/>
<pointer-type-def type-id="3c8013cc" size-in-bits="64" id="217e556e"/>
<pointer-type-def type-id="80cb8483" size-in-bits="64" id="ee82409f"/>
<pointer-type-def type-id="3d9c28a7" size-in-bits="64" id="94f6d97b"/>
<pointer-type-def type-id="e878c9ce" size-in-bits="64" id="21bbe890"/>
<pointer-type-def type-id="bccf95c9" size-in-bits="64" id="f35e1aad"/>
<pointer-type-def type-id="03766c49" size-in-bits="64" id="25493755"/>
<pointer-type-def type-id="37525596" size-in-bits="64" id="1d2fbb60"/>
<pointer-type-def type-id="148299a6" size-in-bits="64" id="21080f38"/>
<pointer-type-def type-id="e3e4756e" size-in-bits="64" id="63b9f318"/>
<pointer-type-def type-id="26fa02f9" size-in-bits="64" id="6e62d27d"/>
<pointer-type-def type-id="45ce5353" size-in-bits="64" id="13d2bda7"/>
<pointer-type-def type-id="ae2897e2" size-in-bits="64" id="264f2344"/>
<pointer-type-def type-id="0ad594e9" size-in-bits="64" id="2f6a94bd"/>
<pointer-type-def type-id="71f78b1c" size-in-bits="64" id="970f3516"/>
<pointer-type-def type-id="22835f94" size-in-bits="64" id="b5e6c4d6"/>
<pointer-type-def type-id="142e7fdb" size-in-bits="64" id="fad409c7"/>
<pointer-type-def type-id="c1c786e1" size-in-bits="64" id="d637e6fd"/>
<pointer-type-def type-id="3828c518" size-in-bits="64" id="f99b0bd2"/>
<pointer-type-def type-id="d8e10faa" size-in-bits="64" id="9d7429d4"/>
<pointer-type-def type-id="593b28c0" size-in-bits="64" id="ea225872"/>
<pointer-type-def type-id="5a947657" size-in-bits="64" id="8e7c8f0b"/>
<pointer-type-def type-id="755151ee" size-in-bits="64" id="ee3c3cc0"/>
<pointer-type-def type-id="20c3928c" size-in-bits="64" id="0fc7408e"/>
<pointer-type-def type-id="52481817" size-in-bits="64" id="044f3163"/>
<pointer-type-def type-id="ca0b252f" size-in-bits="64" id="0a561ddb"/>
<pointer-type-def type-id="3adac886" size-in-bits="64" id="e9422368"/>
<pointer-type-def type-id="5da0f6b6" size-in-bits="64" id="79f5feb8"/>
<pointer-type-def type-id="61dae1f3" size-in-bits="64" id="7398cc87"/>
<pointer-type-def type-id="826e6ff6" size-in-bits="64" id="33f9af88"/>
<pointer-type-def type-id="f2f72f97" size-in-bits="64" id="6c72f19b"/>
<pointer-type-def type-id="f24c816d" size-in-bits="64" id="5f4e9641"/>
<pointer-type-def type-id="0e10bd83" size-in-bits="64" id="2189895f"/>
<pointer-type-def type-id="ec3da318" size-in-bits="64" id="b5dcaf7a"/>
<pointer-type-def type-id="05ff177e" size-in-bits="64" id="613c6260"/>
<pointer-type-def type-id="2fd0c570" size-in-bits="64" id="d58558f2"/>
<pointer-type-def type-id="d0ec682c" size-in-bits="64" id="8a8ba986"/>
<pointer-type-def type-id="bd6c8e36" size-in-bits="64" id="6b01f1d0"/>
<pointer-type-def type-id="ddfab240" size-in-bits="64" id="7a6c7382"/>
<pointer-type-def type-id="0738ee79" size-in-bits="64" id="7399b5e5"/>
<pointer-type-def type-id="0e47de03" size-in-bits="64" id="78cd5daf"/>
<pointer-type-def type-id="d8fb125d" size-in-bits="64" id="caa345f1"/>
<pointer-type-def type-id="e07fb61e" size-in-bits="64" id="73553a70"/>
<pointer-type-def type-id="47b71628" size-in-bits="64" id="1dc25c7a"/>
<pointer-type-def type-id="72215bf7" size-in-bits="64" id="fea7c213"/>
<pointer-type-def type-id="82cdd53d" size-in-bits="64" id="8b62c761"/>
<pointer-type-def type-id="9a531b11" size-in-bits="64" id="e5e6ddcd"/>
<pointer-type-def type-id="d3f913db" size-in-bits="64" id="ebd61baf"/>
<pointer-type-def type-id="54fbbe10" size-in-bits="64" id="87479ee2"/>
<pointer-type-def type-id="a4f35842" size-in-bits="64" id="89ada42c"/>
<pointer-type-def type-id="bf5827d4" size-in-bits="64" id="36456b4e"/>
<pointer-type-def type-id="ff369350" size-in-bits="64" id="14e1fe0a"/>
<pointer-type-def type-id="28f8cdac" size-in-bits="64" id="5f6302de"/>
<pointer-type-def type-id="dcb04d80" size-in-bits="64" id="ca53c452"/>
<pointer-type-def type-id="29b2d2fa" size-in-bits="64" id="ba7f943c"/>
<pointer-type-def type-id="5f23dd49" size-in-bits="64" id="63a3e075"/>
<pointer-type-def type-id="4c4d4378" size-in-bits="64" id="345281ea"/>
<pointer-type-def type-id="c5dea08d" size-in-bits="64" id="075d5b21"/>
<pointer-type-def type-id="4c442429" size-in-bits="64" id="38b03d6d"/>
<pointer-type-def type-id="37768299" size-in-bits="64" id="107a730d"/>
<pointer-type-def type-id="b2f9e2ee" size-in-bits="64" id="09f38468"/>
<pointer-type-def type-id="2e305448" size-in-bits="64" id="15687a02"/>
<pointer-type-def type-id="595ebb0d" size-in-bits="64" id="9f4664a1"/>
<pointer-type-def type-id="b07ca616" size-in-bits="64" id="848da708"/>
<pointer-type-def type-id="8a09a620" size-in-bits="64" id="3ae2cf9a"/>
<pointer-type-def type-id="f92b77bb" size-in-bits="64" id="cbad7a6f"/>
<pointer-type-def type-id="6bb2df48" size-in-bits="64" id="0b937d02"/>
<pointer-type-def type-id="0b9bf441" size-in-bits="64" id="d645134d"/>
<pointer-type-def type-id="fa6c8305" size-in-bits="64" id="fefcf7c1"/>
<pointer-type-def type-id="217a1c50" size-in-bits="64" id="5e9cf67a"/>
<pointer-type-def type-id="07580605" size-in-bits="64" id="367431d1"/>
<pointer-type-def type-id="37f1e88e" size-in-bits="64" id="db29afa0"/>
<pointer-type-def type-id="002ac4a6" size-in-bits="64" id="cf536864"/>
<pointer-type-def type-id="b77bdc37" size-in-bits="64" id="2363ae2b"/>
<pointer-type-def type-id="4998c419" size-in-bits="64" id="03cdb46d"/>
<pointer-type-def type-id="fb4e28f4" size-in-bits="64" id="d9fc7a4e"/>
<pointer-type-def type-id="9f084cca" size-in-bits="64" id="45135b2c"/>
<pointer-type-def type-id="c55c284b" size-in-bits="64" id="117ae01f"/>
<pointer-type-def type-id="c5c76c9c" size-in-bits="64" id="b7f9d8e6"/>
<pointer-type-def type-id="cfa37108" size-in-bits="64" id="3143211a"/>
<pointer-type-def type-id="5d331927" size-in-bits="64" id="0fcdb293"/>
<pointer-type-def type-id="4bb8678a" size-in-bits="64" id="e799d01c"/>
<pointer-type-def type-id="bec2ea4f" size-in-bits="64" id="eb4c7953"/>
<pointer-type-def type-id="cdee2798" size-in-bits="64" id="d93f04ea"/>
<pointer-type-def type-id="2931fa57" size-in-bits="64" id="e278e4db"/>
<pointer-type-def type-id="339ad385" size-in-bits="64" id="1cbe9da9"/>
<pointer-type-def type-id="167afb26" size-in-bits="64" id="cf3c15e8"/>
<pointer-type-def type-id="aa21e8bc" size-in-bits="64" id="4f6390de"/>
<pointer-type-def type-id="924adf74" size-in-bits="64" id="d5dc8426"/>
<pointer-type-def type-id="56a76241" size-in-bits="64" id="0bfee725"/>
<pointer-type-def type-id="a69dc363" size-in-bits="64" id="5b71862f"/>
<pointer-type-def type-id="d3554da0" size-in-bits="64" id="58c2ecf2"/>
<pointer-type-def type-id="4d59a8fb" size-in-bits="64" id="fff53def"/>
<pointer-type-def type-id="23025ca0" size-in-bits="64" id="259c1b22"/>
<pointer-type-def type-id="086fd166" size-in-bits="64" id="2102f718"/>
<pointer-type-def type-id="d5ed5377" size-in-bits="64" id="fcb8b7a3"/>
<pointer-type-def type-id="8c61f8b4" size-in-bits="64" id="37dcb726"/>
<pointer-type-def type-id="0eb853b6" size-in-bits="64" id="6de9a838"/>
<pointer-type-def type-id="392b32c1" size-in-bits="64" id="91f2b88d"/>
<pointer-type-def type-id="a432d775" size-in-bits="64" id="5d3a43a1"/>
<pointer-type-def type-id="422ea302" size-in-bits="64" id="b5afb304"/>
<pointer-type-def type-id="f6c0aa1f" size-in-bits="64" id="e25c7f83"/>
<pointer-type-def type-id="88d991a1" size-in-bits="64" id="c064674d"/>
<pointer-type-def type-id="36b56302" size-in-bits="64" id="75637c0c"/>
<pointer-type-def type-id="df3c5d32" size-in-bits="64" id="2c524fdc"/>
<pointer-type-def type-id="f84c6924" size-in-bits="64" id="3adebbb6"/>
<pointer-type-def type-id="f7957860" size-in-bits="64" id="3a564b62"/>
<pointer-type-def type-id="8c3b9cf2" size-in-bits="64" id="a786f7ec"/>
<pointer-type-def type-id="554e0160" size-in-bits="64" id="33a09272"/>
<pointer-type-def type-id="2341bb57" size-in-bits="64" id="911dc513"/>
<pointer-type-def type-id="7fe219b1" size-in-bits="64" id="8123dfcd"/>
<pointer-type-def type-id="74b35121" size-in-bits="64" id="100eb4bd"/>
<pointer-type-def type-id="e29b7c4a" size-in-bits="64" id="f0061b5c"/>
<pointer-type-def type-id="a6cfd2ec" size-in-bits="64" id="3235ccfe"/>
<pointer-type-def type-id="12d86fc0" size-in-bits="64" id="52ed4ee2"/>
<pointer-type-def type-id="e09d4345" size-in-bits="64" id="220ea449"/>
<pointer-type-def type-id="13c19b06" size-in-bits="64" id="701ea1c0"/>
<pointer-type-def type-id="7b1ab31d" size-in-bits="64" id="98edb589"/>
<pointer-type-def type-id="b0e2f60e" size-in-bits="64" id="b8196160"/>
<pointer-type-def type-id="8ad78744" size-in-bits="64" id="50502b1e"/>
<pointer-type-def type-id="1290beba" size-in-bits="64" id="8b89289c"/>
<pointer-type-def type-id="48b5725f" size-in-bits="64" id="eaa32e2f"/>
<pointer-type-def type-id="ac18ed2b" size-in-bits="64" id="4ecfe707"/>
<pointer-type-def type-id="d10ce774" size-in-bits="64" id="7cbca61e"/>
<qualified-type-def type-id="eaa32e2f" const="yes" id="83be723c"/>
<pointer-type-def type-id="83be723c" size-in-bits="64" id="7acd98a2"/>
<pointer-type-def type-id="eaa32e2f" size-in-bits="64" id="63e171df"/>
<pointer-type-def type-id="fe374c59" size-in-bits="64" id="5500a6ac"/>
<pointer-type-def type-id="84d4b77a" size-in-bits="64" id="a9606b21"/>
<pointer-type-def type-id="d3cc324f" size-in-bits="64" id="d91ae866"/>
<pointer-type-def type-id="1d08a440" size-in-bits="64" id="77f52e65"/>
<pointer-type-def type-id="37d2e0ae" size-in-bits="64" id="a10f0ecd"/>
<pointer-type-def type-id="a8df0239" size-in-bits="64" id="2c3ec362"/>
<pointer-type-def type-id="2c3ec362" size-in-bits="64" id="eecd6a58"/>
<pointer-type-def type-id="2cce8a92" size-in-bits="64" id="ae257e63"/>
<pointer-type-def type-id="1ffbc4a1" size-in-bits="64" id="fbc37668"/>
<pointer-type-def type-id="c83d5f1e" size-in-bits="64" id="2094b15b"/>
<pointer-type-def type-id="f6f3f3a1" size-in-bits="64" id="f22083e5"/>
<pointer-type-def type-id="eea70817" size-in-bits="64" id="b61874d3"/>
<pointer-type-def type-id="c491a92b" size-in-bits="64" id="08e94677"/>
<pointer-type-def type-id="47a3f460" size-in-bits="64" id="78c5d192"/>
<pointer-type-def type-id="bc203b2c" size-in-bits="64" id="da5b641e"/>
<pointer-type-def type-id="3eb338e8" size-in-bits="64" id="8fe3194a"/>
<qualified-type-def type-id="2094b15b" const="yes" id="636055d0"/>
<pointer-type-def type-id="636055d0" size-in-bits="64" id="6aa7588e"/>
<pointer-type-def type-id="2094b15b" size-in-bits="64" id="bb1354e3"/>
<pointer-type-def type-id="a1eba6a7" size-in-bits="64" id="05d86976"/>
<pointer-type-def type-id="3bf3432b" size-in-bits="64" id="dbc9bbd2"/>
<pointer-type-def type-id="a621d18a" size-in-bits="64" id="aea2cb69"/>
<pointer-type-def type-id="ff6e4380" size-in-bits="64" id="53f00841"/>
<pointer-type-def type-id="53f00841" size-in-bits="64" id="8ddd4071"/>
<pointer-type-def type-id="7a40cd1d" size-in-bits="64" id="ff99c36a"/>
<pointer-type-def type-id="9acc5f83" size-in-bits="64" id="d143a3e6"/>
<pointer-type-def type-id="d143a3e6" size-in-bits="64" id="397ada24"/>
<pointer-type-def type-id="7f01760a" size-in-bits="64" id="ad02dd4d"/>
<pointer-type-def type-id="e7b407df" size-in-bits="64" id="90d58e42"/>
<pointer-type-def type-id="64299758" size-in-bits="64" id="a4273c4e"/>
<pointer-type-def type-id="6b780169" size-in-bits="64" id="a4273c4f"/>
<pointer-type-def type-id="8a25e1a9" size-in-bits="64" id="f871cac5"/>
<pointer-type-def type-id="dd78d959" size-in-bits="64" id="d94fede5"/>
<pointer-type-def type-id="a4273c4f" size-in-bits="64" id="cdc4116c"/>
<pointer-type-def type-id="d254e78c" size-in-bits="64" id="291dad85"/>
<pointer-type-def type-id="d4649178" size-in-bits="64" id="a30d14c1"/>
<pointer-type-def type-id="860b774a" size-in-bits="64" id="c5275507"/>
<pointer-type-def type-id="3cda0ca5" size-in-bits="64" id="6e732438"/>
<pointer-type-def type-id="6e732438" size-in-bits="64" id="f141c856"/>
<pointer-type-def type-id="e9a11900" size-in-bits="64" id="8f14f19b"/>
<pointer-type-def type-id="f66b869f" size-in-bits="64" id="f65c86a8"/>
<pointer-type-def type-id="88c3332f" size-in-bits="64" id="98624f6c"/>
<pointer-type-def type-id="98624f6c" size-in-bits="64" id="28c2cb32"/>
<pointer-type-def type-id="bf58a92e" size-in-bits="64" id="9afd4a87"/>
<pointer-type-def type-id="0e9f3488" size-in-bits="64" id="459c8745"/>
<pointer-type-def type-id="c394aae2" size-in-bits="64" id="e64cdabb"/>
<pointer-type-def type-id="aeeac2c7" size-in-bits="64" id="8a7066e6"/>
<pointer-type-def type-id="00725504" size-in-bits="64" id="2a4ee5f1"/>
<pointer-type-def type-id="096e0403" size-in-bits="64" id="80424d73"/>
<pointer-type-def type-id="93fd9234" size-in-bits="64" id="a4e6292d"/>
<pointer-type-def type-id="c4967c9a" size-in-bits="64" id="602dab3b"/>
<pointer-type-def type-id="f9546010" size-in-bits="64" id="491214e1"/>
<pointer-type-def type-id="491214e1" size-in-bits="64" id="d276bb91"/>
<pointer-type-def type-id="9e52c6eb" size-in-bits="64" id="a9f33dc2"/>
<pointer-type-def type-id="90c9fc7d" size-in-bits="64" id="47ea5db6"/>
<pointer-type-def type-id="9b11b731" size-in-bits="64" id="143d6d7a"/>
<pointer-type-def type-id="bc419069" size-in-bits="64" id="a8702cec"/>
<pointer-type-def type-id="2e8d5c63" size-in-bits="64" id="1cd3c346"/>
<pointer-type-def type-id="1cd3c346" size-in-bits="64" id="cd5ca304"/>
<pointer-type-def type-id="3761568c" size-in-bits="64" id="3f795807"/>
<pointer-type-def type-id="2e281835" size-in-bits="64" id="d4206660"/>
<pointer-type-def type-id="916fd003" size-in-bits="64" id="1073e208"/>
<pointer-type-def type-id="e547b5ac" size-in-bits="64" id="cfa72345"/>
<pointer-type-def type-id="29b5508f" size-in-bits="64" id="25bd7452"/>
<pointer-type-def type-id="25bd7452" size-in-bits="64" id="e13e58e8"/>
<pointer-type-def type-id="52bb213a" size-in-bits="64" id="d62c8117"/>
<pointer-type-def type-id="02323b26" size-in-bits="64" id="8e54c449"/>
<pointer-type-def type-id="d25922ce" size-in-bits="64" id="4e4c01c1"/>
<pointer-type-def type-id="c5069c0e" size-in-bits="64" id="b2ecf7df"/>
<pointer-type-def type-id="12c4fa8b" size-in-bits="64" id="1ef9d39c"/>
<pointer-type-def type-id="1ef9d39c" size-in-bits="64" id="79484782"/>
<pointer-type-def type-id="27711cd5" size-in-bits="64" id="098c186c"/>
<pointer-type-def type-id="8f55611c" size-in-bits="64" id="ea164f67"/>
<pointer-type-def type-id="47ec29d9" size-in-bits="64" id="917459c4"/>
<pointer-type-def type-id="0e932859" size-in-bits="64" id="82870752"/>
<pointer-type-def type-id="fac9ab94" size-in-bits="64" id="82870751"/>
<pointer-type-def type-id="38e98e14" size-in-bits="64" id="3bf7e8a6"/>
<pointer-type-def type-id="f4c73d2d" size-in-bits="64" id="b388ceb9"/>
<pointer-type-def type-id="c59e4518" size-in-bits="64" id="9f9edc82"/>
<pointer-type-def type-id="82870751" size-in-bits="64" id="f590c6a1"/>
<pointer-type-def type-id="eda08729" size-in-bits="64" id="e84de23a"/>
<pointer-type-def type-id="aee9cc6a" size-in-bits="64" id="69055bff"/>
<pointer-type-def type-id="0e2fabd0" size-in-bits="64" id="cc872c2d"/>
<pointer-type-def type-id="49265405" size-in-bits="64" id="79e0c9ce"/>
<pointer-type-def type-id="1d519621" size-in-bits="64" id="62600a2e"/>
<pointer-type-def type-id="529f3ea5" size-in-bits="64" id="c65959ce"/>
<pointer-type-def type-id="900d3ed4" size-in-bits="64" id="1004c5e5"/>
<pointer-type-def type-id="03d6e103" size-in-bits="64" id="c639dc18"/>
<pointer-type-def type-id="481f0f23" size-in-bits="64" id="3cf6aa1c"/>
<pointer-type-def type-id="96db280a" size-in-bits="64" id="103cda29"/>
<pointer-type-def type-id="103cda29" size-in-bits="64" id="92cb32b9"/>
<pointer-type-def type-id="792dc935" size-in-bits="64" id="74b91ae8"/>
<pointer-type-def type-id="91dac5eb" size-in-bits="64" id="cf2a7bb2"/>
<pointer-type-def type-id="eb92d2b3" size-in-bits="64" id="3d10ed7c"/>
<pointer-type-def type-id="7f36a47f" size-in-bits="64" id="9238fa5a"/>
<pointer-type-def type-id="289ece3d" size-in-bits="64" id="9388115a"/>
<pointer-type-def type-id="a37af33f" size-in-bits="64" id="9580dd6a"/>
<pointer-type-def type-id="f39d57ec" size-in-bits="64" id="d30c992b"/>
<pointer-type-def type-id="3ffec4ca" size-in-bits="64" id="985b945d"/>
<pointer-type-def type-id="e39c3a16" size-in-bits="64" id="277d9cf1"/>
<pointer-type-def type-id="1b95b987" size-in-bits="64" id="3932ed9c"/>
<pointer-type-def type-id="78134078" size-in-bits="64" id="1223441b"/>
<pointer-type-def type-id="ae115d52" size-in-bits="64" id="699108d7"/>
<pointer-type-def type-id="815a8aa2" size-in-bits="64" id="8a506dc1"/>
<pointer-type-def type-id="99192687" size-in-bits="64" id="963d7233"/>
<pointer-type-def type-id="e3919537" size-in-bits="64" id="274d682a"/>
<pointer-type-def type-id="3b9012e0" size-in-bits="64" id="89f7d4ed"/>
<pointer-type-def type-id="9fa1e75b" size-in-bits="64" id="604b936e"/>
<pointer-type-def type-id="0c53ad35" size-in-bits="64" id="abed3402"/>
<pointer-type-def type-id="f2bce5dd" size-in-bits="64" id="347eb1e8"/>
<pointer-type-def type-id="8668ddcb" size-in-bits="64" id="f2630dc0"/>
<pointer-type-def type-id="f29d5fe4" size-in-bits="64" id="c057256d"/>
<pointer-type-def type-id="b976088e" size-in-bits="64" id="bd740797"/>
<pointer-type-def type-id="9a5f859e" size-in-bits="64" id="e3e2916b"/>
<pointer-type-def type-id="0fdd74b2" size-in-bits="64" id="f08446e3"/>
<pointer-type-def type-id="f08446e3" size-in-bits="64" id="693b6e6b"/>
<pointer-type-def type-id="7eedb772" size-in-bits="64" id="79e849fb"/>
<pointer-type-def type-id="36f8890d" size-in-bits="64" id="4c98d0be"/>
<pointer-type-def type-id="3499da4e" size-in-bits="64" id="eafdf5e1"/>
<pointer-type-def type-id="bab20399" size-in-bits="64" id="9af82eda"/>
<pointer-type-def type-id="714b4596" size-in-bits="64" id="8eeb35af"/>
<pointer-type-def type-id="2bc44ab1" size-in-bits="64" id="77b67618"/>
<pointer-type-def type-id="77b67618" size-in-bits="64" id="a63c10b6"/>
<pointer-type-def type-id="5043ef79" size-in-bits="64" id="a6e0da22"/>
<pointer-type-def type-id="9c3b5391" size-in-bits="64" id="49e169a4"/>
<pointer-type-def type-id="68082e11" size-in-bits="64" id="3089894a"/>
<pointer-type-def type-id="16ebabc0" size-in-bits="64" id="517b6c9d"/>
<pointer-type-def type-id="4dfd01aa" size-in-bits="64" id="ffbe6805"/>
<pointer-type-def type-id="06b8a141" size-in-bits="64" id="ff172a40"/>
<pointer-type-def type-id="9553af17" size-in-bits="64" id="7fbebcde"/>
<pointer-type-def type-id="7fbebcde" size-in-bits="64" id="0d43741c"/>
<pointer-type-def type-id="3f9046d6" size-in-bits="64" id="46e641f7"/>
<pointer-type-def type-id="f68a86e6" size-in-bits="64" id="6351b7d5"/>
<pointer-type-def type-id="6aa4139e" size-in-bits="64" id="c7090f81"/>
<pointer-type-def type-id="6c2ad4d3" size-in-bits="64" id="563e0994"/>
<pointer-type-def type-id="13a15228" size-in-bits="64" id="808dd695"/>
<pointer-type-def type-id="f27b0247" size-in-bits="64" id="374686f0"/>
<pointer-type-def type-id="c97ea01d" size-in-bits="64" id="e5ee7e00"/>
<pointer-type-def type-id="3ee7778d" size-in-bits="64" id="618187d2"/>
<pointer-type-def type-id="933a6c1a" size-in-bits="64" id="9aaa1777"/>
<pointer-type-def type-id="cf9e01f9" size-in-bits="64" id="49b3a6a6"/>
<pointer-type-def type-id="627a485f" size-in-bits="64" id="95f92744"/>
<pointer-type-def type-id="d73f0f82" size-in-bits="64" id="b88227c9"/>
<pointer-type-def type-id="8e81bb34" size-in-bits="64" id="b75901d5"/>
<pointer-type-def type-id="09df9000" size-in-bits="64" id="532613c9"/>
<pointer-type-def type-id="15151178" size-in-bits="64" id="5b4cbcbb"/>
<pointer-type-def type-id="f001ea1b" size-in-bits="64" id="f68631f2"/>
<pointer-type-def type-id="13bbc487" size-in-bits="64" id="76a58096"/>
<pointer-type-def type-id="d13f4df2" size-in-bits="64" id="55d11f07"/>
<pointer-type-def type-id="6a1ecbd6" size-in-bits="64" id="05dfb24f"/>
<pointer-type-def type-id="4176daed" size-in-bits="64" id="081680f2"/>
<pointer-type-def type-id="9208715e" size-in-bits="64" id="1029c053"/>
<pointer-type-def type-id="02069d9f" size-in-bits="64" id="da9c07e0"/>
<pointer-type-def type-id="5a0b4bba" size-in-bits="64" id="6a64de7f"/>
<pointer-type-def type-id="be1640a8" size-in-bits="64" id="23c8966f"/>
<pointer-type-def type-id="95a7c03d" size-in-bits="64" id="2b97b06a"/>
<pointer-type-def type-id="065c882f" size-in-bits="64" id="b9530b1c"/>
<pointer-type-def type-id="83873343" size-in-bits="64" id="3fafba9f"/>
<pointer-type-def type-id="b9530b1c" size-in-bits="64" id="f3baa602"/>
<pointer-type-def type-id="0ba79e2e" size-in-bits="64" id="d4d682b7"/>
<pointer-type-def type-id="e67153e3" size-in-bits="64" id="2c847b0c"/>
<pointer-type-def type-id="e82888b6" size-in-bits="64" id="4e7c72b7"/>
<pointer-type-def type-id="5762631a" size-in-bits="64" id="6ce8883b"/>
<pointer-type-def type-id="4b0e93c3" size-in-bits="64" id="d94d3360"/>
<pointer-type-def type-id="9f53ecc2" size-in-bits="64" id="d717239d"/>
<pointer-type-def type-id="0a0dd761" size-in-bits="64" id="f98208ea"/>
<pointer-type-def type-id="125b51bc" size-in-bits="64" id="8f3b6367"/>
<pointer-type-def type-id="d02ee73f" size-in-bits="64" id="67914618"/>
<pointer-type-def type-id="67914618" size-in-bits="64" id="3bb180b6"/>
<pointer-type-def type-id="d4443d7c" size-in-bits="64" id="faab39b9"/>
<pointer-type-def type-id="faab39b9" size-in-bits="64" id="2e8ba269"/>
<pointer-type-def type-id="65876e0b" size-in-bits="64" id="63ff20c6"/>
<pointer-type-def type-id="490b0256" size-in-bits="64" id="3756c2af"/>
<pointer-type-def type-id="f59b4dfd" size-in-bits="64" id="a56fe08c"/>
<pointer-type-def type-id="884cf8b1" size-in-bits="64" id="d882bcb8"/>
<pointer-type-def type-id="d882bcb8" size-in-bits="64" id="67ced9d6"/>
<pointer-type-def type-id="f439ab32" size-in-bits="64" id="dfaad44b"/>
<pointer-type-def type-id="f997a144" size-in-bits="64" id="4d2f1a1b"/>
<pointer-type-def type-id="c459e86a" size-in-bits="64" id="a4c4ce53"/>
<pointer-type-def type-id="32b101cb" size-in-bits="64" id="2862ac56"/>
<pointer-type-def type-id="42b93373" size-in-bits="64" id="655924ea"/>
<pointer-type-def type-id="778e5d4c" size-in-bits="64" id="dcd59019"/>
<pointer-type-def type-id="cf71b111" size-in-bits="64" id="0e610284"/>
<pointer-type-def type-id="cac2816a" size-in-bits="64" id="e2414e74"/>
<pointer-type-def type-id="b4e47184" size-in-bits="64" id="b07993f9"/>
<pointer-type-def type-id="9198c48f" size-in-bits="64" id="dd53632a"/>
<pointer-type-def type-id="e0f22c6f" size-in-bits="64" id="d44eb6b8"/>
<pointer-type-def type-id="4f6b28aa" size-in-bits="64" id="346849f3"/>
<pointer-type-def type-id="76fb1f28" size-in-bits="64" id="7b61e613"/>
<pointer-type-def type-id="16fda36f" size-in-bits="64" id="e0ed7d63"/>
<pointer-type-def type-id="fd94128f" size-in-bits="64" id="433a5cda"/>
<pointer-type-def type-id="c46f7243" size-in-bits="64" id="d05c035a"/>
<pointer-type-def type-id="b4a6a164" size-in-bits="64" id="5f2afb03"/>
<pointer-type-def type-id="5c5c9d8a" size-in-bits="64" id="6037bd57"/>
<class-decl name="_IO_codecvt" is-struct="yes" visibility="default" is-declaration-only="yes" id="a4036571"/>
<class-decl name="_IO_marker" is-struct="yes" visibility="default" is-declaration-only="yes" id="010ae0b9"/>
<class-decl name="_IO_wide_data" is-struct="yes" visibility="default" is-declaration-only="yes" id="79bd3751"/>
<class-decl name="yk_block" is-struct="yes" visibility="default" is-declaration-only="yes" id="d740713b"/>
<class-decl name="yk_channel" is-struct="yes" visibility="default" is-declaration-only="yes" id="9c461229"/>
<class-decl name="yk_checkpoint" is-struct="yes" visibility="default" is-declaration-only="yes" id="53aea760"/>
<class-decl name="yk_cluster" is-struct="yes" visibility="default" is-declaration-only="yes" id="64299758"/>
<class-decl name="yk_corpus" is-struct="yes" visibility="default" is-declaration-only="yes" id="e403181a"/>
<class-decl name="yk_dataset" is-struct="yes" visibility="default" is-declaration-only="yes" id="913a4466"/>
<class-decl name="yk_device_buffer" is-struct="yes" visibility="default" is-declaration-only="yes" id="096e0403"/>
<class-decl name="yk_device_list" is-struct="yes" visibility="default" is-declaration-only="yes" id="8466b789"/>
<class-decl name="yk_emitter" is-struct="yes" visibility="default" is-declaration-only="yes" id="b40fd14c"/>
<class-decl name="yk_energy_meter" is-struct="yes" visibility="default" is-declaration-only="yes" id="a7bff170"/>
<class-decl name="yk_governor" is-struct="yes" visibility="default" is-declaration-only="yes" id="4f9a81c4"/>
<class-decl name="yk_graph" is-struct="yes" visibility="default" is-declaration-only="yes" id="280344e6"/>
<class-decl name="yk_journal" is-struct="yes" visibility="default" is-declaration-only="yes" id="0e932859"/>
<class-decl name="yk_lease" is-struct="yes" visibility="default" is-declaration-only="yes" id="9bcaf11c"/>
<class-decl name="yk_leases" is-struct="yes" visibility="default" is-declaration-only="yes" id="af7a11bd"/>
<class-decl name="yk_memory" is-struct="yes" visibility="default" is-declaration-only="yes" id="b4d9f3d9"/>
<class-decl name="yk_node" is-struct="yes" visibility="default" is-declaration-only="yes" id="7090eaaa"/>
<class-decl name="yk_pipeline" is-struct="yes" visibility="default" is-declaration-only="yes" id="35879c08"/>
<class-decl name="yk_reduction" is-struct="yes" visibility="default" is-declaration-only="yes" id="e1efea73"/>
<class-decl name="yk_runtime" is-struct="yes" visibility="default" is-declaration-only="yes" id="a42b8786"/>
<class-decl name="yk_slide_model" is-struct="yes" visibility="default" is-declaration-only="yes" id="70ef52c1"/>
<class-decl name="yk_sparse" is-struct="yes" visibility="default" is-declaration-only="yes" id="5f3e274a"/>
<class-decl name="yk_state" is-struct="yes" visibility="default" is-declaration-only="yes" id="4f321343"/>
<class-decl name="yk_step" is-struct="yes" visibility="default" is-declaration-only="yes" id="d04df06c"/>
<class-decl name="yk_stream" is-struct="yes" visibility="default" is-declaration-only="yes" id="2aec565e"/>
<class-decl name="yk_task" is-struct="yes" visibility="default" is-declaration-only="yes" id="311d99e3"/>
<type-decl name="variadic parameter type" id="2c1145c5"/>
<type-decl name="void" id="48b5725f"/>
<var-decl name="abi_yk_activation" type-id="5500a6ac" mangled-name="abi_yk_activation" visibility="default" elf-symbol-id="abi_yk_activation"/>
<var-decl name="abi_yk_argument" type-id="a9606b21" mangled-name="abi_yk_argument" visibility="default" elf-symbol-id="abi_yk_argument"/>
<var-decl name="abi_yk_array_type" type-id="d91ae866" mangled-name="abi_yk_array_type" visibility="default" elf-symbol-id="abi_yk_array_type"/>
<var-decl name="abi_yk_arrow_set_helper" type-id="e8933474" mangled-name="abi_yk_arrow_set_helper" visibility="default" elf-symbol-id="abi_yk_arrow_set_helper"/>
<var-decl name="abi_yk_bayes_input" type-id="77f52e65" mangled-name="abi_yk_bayes_input" visibility="default" elf-symbol-id="abi_yk_bayes_input"/>
<var-decl name="abi_yk_bayes_kind" type-id="a10f0ecd" mangled-name="abi_yk_bayes_kind" visibility="default" elf-symbol-id="abi_yk_bayes_kind"/>
<var-decl name="abi_yk_bayes_model" type-id="2c3ec362" mangled-name="abi_yk_bayes_model" visibility="default" elf-symbol-id="abi_yk_bayes_model"/>
<var-decl name="abi_yk_bayes_model_free" type-id="fff53def" mangled-name="abi_yk_bayes_model_free" visibility="default" elf-symbol-id="abi_yk_bayes_model_free"/>
<var-decl name="abi_yk_bayes_model_load" type-id="3185ef4e" mangled-name="abi_yk_bayes_model_load" visibility="default" elf-symbol-id="abi_yk_bayes_model_load"/>
<var-decl name="abi_yk_bayes_model_save" type-id="b80ea593" mangled-name="abi_yk_bayes_model_save" visibility="default" elf-symbol-id="abi_yk_bayes_model_save"/>
<var-decl name="abi_yk_bayes_options" type-id="ae257e63" mangled-name="abi_yk_bayes_options" visibility="default" elf-symbol-id="abi_yk_bayes_options"/>
<var-decl name="abi_yk_bayes_output" type-id="fbc37668" mangled-name="abi_yk_bayes_output" visibility="default" elf-symbol-id="abi_yk_bayes_output"/>
<var-decl name="abi_yk_bayes_predict" type-id="6c72f19b" mangled-name="abi_yk_bayes_predict" visibility="default" elf-symbol-id="abi_yk_bayes_predict"/>
<var-decl name="abi_yk_bayes_train" type-id="33f9af88" mangled-name="abi_yk_bayes_train" visibility="default" elf-symbol-id="abi_yk_bayes_train"/>
<var-decl name="abi_yk_block_borrow" type-id="970f3516" mangled-name="abi_yk_block_borrow" visibility="default" elf-symbol-id="abi_yk_block_borrow"/>
<var-decl name="abi_yk_block_create" type-id="b5e6c4d6" mangled-name="abi_yk_block_create" visibility="default" elf-symbol-id="abi_yk_block_create"/>
<var-decl name="abi_yk_block_create_lazy" type-id="2f6a94bd" mangled-name="abi_yk_block_create_lazy" visibility="default" elf-symbol-id="abi_yk_block_create_lazy"/>
<var-decl name="abi_yk_block_describe" type-id="cef692b5" mangled-name="abi_yk_block_describe" visibility="default" elf-symbol-id="abi_yk_block_describe"/>
<var-decl name="abi_yk_block_info" type-id="05d86976" mangled-name="abi_yk_block_info" visibility="default" elf-symbol-id="abi_yk_block_info"/>
<var-decl name="abi_yk_block_pin" type-id="82077dbc" mangled-name="abi_yk_block_pin" visibility="default" elf-symbol-id="abi_yk_block_pin"/>
<var-decl name="abi_yk_block_release" type-id="259c1b22" mangled-name="abi_yk_block_release" visibility="default" elf-symbol-id="abi_yk_block_release"/>
<var-decl name="abi_yk_block_retain" type-id="da5b641e" mangled-name="abi_yk_block_retain" visibility="default" elf-symbol-id="abi_yk_block_retain"/>
<var-decl name="abi_yk_block_type" type-id="dbc9bbd2" mangled-name="abi_yk_block_type" visibility="default" elf-symbol-id="abi_yk_block_type"/>
<var-decl name="abi_yk_block_unpin" type-id="259c1b22" mangled-name="abi_yk_block_unpin" visibility="default" elf-symbol-id="abi_yk_block_unpin"/>
<var-decl name="abi_yk_bound_kind" type-id="aea2cb69" mangled-name="abi_yk_bound_kind" visibility="default" elf-symbol-id="abi_yk_bound_kind"/>
<var-decl name="abi_yk_channel_all_gather" type-id="5bffafc0" mangled-name="abi_yk_channel_all_gather" visibility="default" elf-symbol-id="abi_yk_channel_all_gather"/>
<var-decl name="abi_yk_channel_barrier" type-id="3d6b89a0" mangled-name="abi_yk_channel_barrier" visibility="default" elf-symbol-id="abi_yk_channel_barrier"/>
<var-decl name="abi_yk_channel_broadcast" type-id="5bffafc0" mangled-name="abi_yk_channel_broadcast" visibility="default" elf-symbol-id="abi_yk_channel_broadcast"/>
<var-decl name="abi_yk_channel_call" type-id="56c3bd8d" mangled-name="abi_yk_channel_call" visibility="default" elf-symbol-id="abi_yk_channel_call"/>
<var-decl name="abi_yk_channel_close" type-id="2102f718" mangled-name="abi_yk_channel_close" visibility="default" elf-symbol-id="abi_yk_channel_close"/>
<var-decl name="abi_yk_channel_gather" type-id="5bffafc0" mangled-name="abi_yk_channel_gather" visibility="default" elf-symbol-id="abi_yk_channel_gather"/>
<var-decl name="abi_yk_channel_has_room" type-id="7aa87fe5" mangled-name="abi_yk_channel_has_room" visibility="default" elf-symbol-id="abi_yk_channel_has_room"/>
<var-decl name="abi_yk_channel_open" type-id="f5b8af45" mangled-name="abi_yk_channel_open" visibility="default" elf-symbol-id="abi_yk_channel_open"/>
<var-decl name="abi_yk_channel_options" type-id="ff99c36a" mangled-name="abi_yk_channel_options" visibility="default" elf-symbol-id="abi_yk_channel_options"/>
<var-decl name="abi_yk_channel_receive" type-id="2d3850e6" mangled-name="abi_yk_channel_receive" visibility="default" elf-symbol-id="abi_yk_channel_receive"/>
<var-decl name="abi_yk_channel_send" type-id="5db70e53" mangled-name="abi_yk_channel_send" visibility="default" elf-symbol-id="abi_yk_channel_send"/>
<var-decl name="abi_yk_channel_send_block" type-id="e9dcce79" mangled-name="abi_yk_channel_send_block" visibility="default" elf-symbol-id="abi_yk_channel_send_block"/>
<var-decl name="abi_yk_checkpoint_close" type-id="fcb8b7a3" mangled-name="abi_yk_checkpoint_close" visibility="default" elf-symbol-id="abi_yk_checkpoint_close"/>
<var-decl name="abi_yk_checkpoint_open" type-id="5f4e9641" mangled-name="abi_yk_checkpoint_open" visibility="default" elf-symbol-id="abi_yk_checkpoint_open"/>
<var-decl name="abi_yk_checkpoint_options" type-id="ad02dd4d" mangled-name="abi_yk_checkpoint_options" visibility="default" elf-symbol-id="abi_yk_checkpoint_options"/>
<var-decl name="abi_yk_checkpoint_read_stats" type-id="6de9a838" mangled-name="abi_yk_checkpoint_read_stats" visibility="default" elf-symbol-id="abi_yk_checkpoint_read_stats"/>
<var-decl name="abi_yk_checkpoint_remove" type-id="5194bd0b" mangled-name="abi_yk_checkpoint_remove" visibility="default" elf-symbol-id="abi_yk_checkpoint_remove"/>
<var-decl name="abi_yk_checkpoint_request" type-id="744ce64d" mangled-name="abi_yk_checkpoint_request" visibility="default" elf-symbol-id="abi_yk_checkpoint_request"/>
<var-decl name="abi_yk_checkpoint_root" type-id="b388ceb9" mangled-name="abi_yk_checkpoint_root" visibility="default" elf-symbol-id="abi_yk_checkpoint_root"/>
<var-decl name="abi_yk_checkpoint_set_interval" type-id="37dcb726" mangled-name="abi_yk_checkpoint_set_interval" visibility="default" elf-symbol-id="abi_yk_checkpoint_set_interval"/>
<var-decl name="abi_yk_checkpoint_stats" type-id="90d58e42" mangled-name="abi_yk_checkpoint_stats" visibility="default" elf-symbol-id="abi_yk_checkpoint_stats"/>
<var-decl name="abi_yk_cluster_alive" type-id="81888a7c" mangled-name="abi_yk_cluster_alive" visibility="default" elf-symbol-id="abi_yk_cluster_alive"/>
<var-decl name="abi_yk_cluster_check" type-id="8ee54f1f" mangled-name="abi_yk_cluster_check" visibility="default" elf-symbol-id="abi_yk_cluster_check"/>
<var-decl name="abi_yk_cluster_fail" type-id="59369cdd" mangled-name="abi_yk_cluster_fail" visibility="default" elf-symbol-id="abi_yk_cluster_fail"/>
<var-decl name="abi_yk_cluster_host" type-id="bf9ca0ce" mangled-name="abi_yk_cluster_host" visibility="default" elf-symbol-id="abi_yk_cluster_host"/>
<var-decl name="abi_yk_cluster_join" type-id="bfa74a52" mangled-name="abi_yk_cluster_join" visibility="default" elf-symbol-id="abi_yk_cluster_join"/>
<var-decl name="abi_yk_cluster_leave" type-id="59369cdd" mangled-name="abi_yk_cluster_leave" visibility="default" elf-symbol-id="abi_yk_cluster_leave"/>
<var-decl name="abi_yk_cluster_node" type-id="b0c14d86" mangled-name="abi_yk_cluster_node" visibility="default" elf-symbol-id="abi_yk_cluster_node"/>
<var-decl name="abi_yk_cluster_options" type-id="291dad85" mangled-name="abi_yk_cluster_options" visibility="default" elf-symbol-id="abi_yk_cluster_options"/>
<var-decl name="abi_yk_cluster_rank" type-id="e5948faf" mangled-name="abi_yk_cluster_rank" visibility="default" elf-symbol-id="abi_yk_cluster_rank"/>
<var-decl name="abi_yk_cluster_size" type-id="e5948faf" mangled-name="abi_yk_cluster_size" visibility="default" elf-symbol-id="abi_yk_cluster_size"/>
<var-decl name="abi_yk_cluster_survives" type-id="3664a316" mangled-name="abi_yk_cluster_survives" visibility="default" elf-symbol-id="abi_yk_cluster_survives"/>
<var-decl name="abi_yk_collect_matches" type-id="ad6b7503" mangled-name="abi_yk_collect_matches" visibility="default" elf-symbol-id="abi_yk_collect_matches"/>
<var-decl name="abi_yk_collect_predictions" type-id="c6840786" mangled-name="abi_yk_collect_predictions" visibility="default" elf-symbol-id="abi_yk_collect_predictions"/>
<var-decl name="abi_yk_column_info" type-id="a30d14c1" mangled-name="abi_yk_column_info" visibility="default" elf-symbol-id="abi_yk_column_info"/>
<var-decl name="abi_yk_commit_mode" type-id="c5275507" mangled-name="abi_yk_commit_mode" visibility="default" elf-symbol-id="abi_yk_commit_mode"/>
<var-decl name="abi_yk_corpus_close" type-id="91f2b88d" mangled-name="abi_yk_corpus_close" visibility="default" elf-symbol-id="abi_yk_corpus_close"/>
<var-decl name="abi_yk_corpus_count" type-id="74a25bf3" mangled-name="abi_yk_corpus_count" visibility="default" elf-symbol-id="abi_yk_corpus_count"/>
<var-decl name="abi_yk_corpus_open" type-id="044f3163" mangled-name="abi_yk_corpus_open" visibility="default" elf-symbol-id="abi_yk_corpus_open"/>
<var-decl name="abi_yk_corpus_options" type-id="8f14f19b" mangled-name="abi_yk_corpus_options" visibility="default" elf-symbol-id="abi_yk_corpus_options"/>
<var-decl name="abi_yk_csr" type-id="f65c86a8" mangled-name="abi_yk_csr" visibility="default" elf-symbol-id="abi_yk_csr"/>
<var-decl name="abi_yk_dataset_block" type-id="f22083e5" mangled-name="abi_yk_dataset_block" visibility="default" elf-symbol-id="abi_yk_dataset_block"/>
<var-decl name="abi_yk_dataset_block_count" type-id="c8803c39" mangled-name="abi_yk_dataset_block_count" visibility="default" elf-symbol-id="abi_yk_dataset_block_count"/>
<var-decl name="abi_yk_dataset_block_rows" type-id="d9e80d3c" mangled-name="abi_yk_dataset_block_rows" visibility="default" elf-symbol-id="abi_yk_dataset_block_rows"/>
<var-decl name="abi_yk_dataset_borrow" type-id="36456b4e" mangled-name="abi_yk_dataset_borrow" visibility="default" elf-symbol-id="abi_yk_dataset_borrow"/>
<var-decl name="abi_yk_dataset_close" type-id="5d3a43a1" mangled-name="abi_yk_dataset_close" visibility="default" elf-symbol-id="abi_yk_dataset_close"/>
<var-decl name="abi_yk_dataset_column" type-id="b50896a8" mangled-name="abi_yk_dataset_column" visibility="default" elf-symbol-id="abi_yk_dataset_column"/>
<var-decl name="abi_yk_dataset_columns" type-id="c8803c39" mangled-name="abi_yk_dataset_columns" visibility="default" elf-symbol-id="abi_yk_dataset_columns"/>
<var-decl name="abi_yk_dataset_feature_names" type-id="c75d7454" mangled-name="abi_yk_dataset_feature_names" visibility="default" elf-symbol-id="abi_yk_dataset_feature_names"/>
<var-decl name="abi_yk_dataset_file" type-id="f7ed9dcc" mangled-name="abi_yk_dataset_file" visibility="default" elf-symbol-id="abi_yk_dataset_file"/>
<var-decl name="abi_yk_dataset_file_count" type-id="c8803c39" mangled-name="abi_yk_dataset_file_count" visibility="default" elf-symbol-id="abi_yk_dataset_file_count"/>
<var-decl name="abi_yk_dataset_from_blocks" type-id="14e1fe0a" mangled-name="abi_yk_dataset_from_blocks" visibility="default" elf-symbol-id="abi_yk_dataset_from_blocks"/>
<var-decl name="abi_yk_dataset_gather" type-id="e72e5943" mangled-name="abi_yk_dataset_gather" visibility="default" elf-symbol-id="abi_yk_dataset_gather"/>
<var-decl name="abi_yk_dataset_gather_targets" type-id="e72e5943" mangled-name="abi_yk_dataset_gather_targets" visibility="default" elf-symbol-id="abi_yk_dataset_gather_targets"/>
<var-decl name="abi_yk_dataset_gather_text" type-id="d8729f99" mangled-name="abi_yk_dataset_gather_text" visibility="default" elf-symbol-id="abi_yk_dataset_gather_text"/>
<var-decl name="abi_yk_dataset_has" type-id="94073706" mangled-name="abi_yk_dataset_has" visibility="default" elf-symbol-id="abi_yk_dataset_has"/>
<var-decl name="abi_yk_dataset_holders" type-id="febd4b67" mangled-name="abi_yk_dataset_holders" visibility="default" elf-symbol-id="abi_yk_dataset_holders"/>
<var-decl name="abi_yk_dataset_is_here" type-id="8bd463df" mangled-name="abi_yk_dataset_is_here" visibility="default" elf-symbol-id="abi_yk_dataset_is_here"/>
<var-decl name="abi_yk_dataset_list_files" type-id="23cc5374" mangled-name="abi_yk_dataset_list_files" visibility="default" elf-symbol-id="abi_yk_dataset_list_files"/>
<var-decl name="abi_yk_dataset_locate" type-id="d9fc7a4e" mangled-name="abi_yk_dataset_locate" visibility="default" elf-symbol-id="abi_yk_dataset_locate"/>
<var-decl name="abi_yk_dataset_name" type-id="2f219e71" mangled-name="abi_yk_dataset_name" visibility="default" elf-symbol-id="abi_yk_dataset_name"/>
<var-decl name="abi_yk_dataset_open" type-id="0a561ddb" mangled-name="abi_yk_dataset_open" visibility="default" elf-symbol-id="abi_yk_dataset_open"/>
<var-decl name="abi_yk_dataset_options" type-id="9afd4a87" mangled-name="abi_yk_dataset_options" visibility="default" elf-symbol-id="abi_yk_dataset_options"/>
<var-decl name="abi_yk_dataset_rows" type-id="c8803c39" mangled-name="abi_yk_dataset_rows" visibility="default" elf-symbol-id="abi_yk_dataset_rows"/>
<var-decl name="abi_yk_dataset_source_row_count" type-id="c8803c39" mangled-name="abi_yk_dataset_source_row_count" visibility="default" elf-symbol-id="abi_yk_dataset_source_row_count"/>
<var-decl name="abi_yk_dataset_source_rows" type-id="97d0a686" mangled-name="abi_yk_dataset_source_rows" visibility="default" elf-symbol-id="abi_yk_dataset_source_rows"/>
<var-decl name="abi_yk_dataset_target_count" type-id="c8803c39" mangled-name="abi_yk_dataset_target_count" visibility="default" elf-symbol-id="abi_yk_dataset_target_count"/>
<var-decl name="abi_yk_dataset_target_names" type-id="c75d7454" mangled-name="abi_yk_dataset_target_names" visibility="default" elf-symbol-id="abi_yk_dataset_target_names"/>
<var-decl name="abi_yk_datum" type-id="459c8745" mangled-name="abi_yk_datum" visibility="default" elf-symbol-id="abi_yk_datum"/>
<var-decl name="abi_yk_dedup_check" type-id="824d4585" mangled-name="abi_yk_dedup_check" visibility="default" elf-symbol-id="abi_yk_dedup_check"/>
<var-decl name="abi_yk_dedup_options" type-id="e64cdabb" mangled-name="abi_yk_dedup_options" visibility="default" elf-symbol-id="abi_yk_dedup_options"/>
<var-decl name="abi_yk_dedup_run" type-id="6b01f1d0" mangled-name="abi_yk_dedup_run" visibility="default" elf-symbol-id="abi_yk_dedup_run"/>
<var-decl name="abi_yk_dedup_sink" type-id="8a7066e6" mangled-name="abi_yk_dedup_sink" visibility="default" elf-symbol-id="abi_yk_dedup_sink"/>
<var-decl name="abi_yk_dedup_summary" type-id="2a4ee5f1" mangled-name="abi_yk_dedup_summary" visibility="default" elf-symbol-id="abi_yk_dedup_summary"/>
<var-decl name="abi_yk_device_info" type-id="a4e6292d" mangled-name="abi_yk_device_info" visibility="default" elf-symbol-id="abi_yk_device_info"/>
<var-decl name="abi_yk_device_kind" type-id="602dab3b" mangled-name="abi_yk_device_kind" visibility="default" elf-symbol-id="abi_yk_device_kind"/>
<var-decl name="abi_yk_device_list_absence" type-id="ae5f0d87" mangled-name="abi_yk_device_list_absence" visibility="default" elf-symbol-id="abi_yk_device_list_absence"/>
<var-decl name="abi_yk_device_list_at" type-id="3b71f147" mangled-name="abi_yk_device_list_at" visibility="default" elf-symbol-id="abi_yk_device_list_at"/>
<var-decl name="abi_yk_device_list_create" type-id="0bc07914" mangled-name="abi_yk_device_list_create" visibility="default" elf-symbol-id="abi_yk_device_list_create"/>
<var-decl name="abi_yk_device_list_destroy" type-id="b5afb304" mangled-name="abi_yk_device_list_destroy" visibility="default" elf-symbol-id="abi_yk_device_list_destroy"/>
<var-decl name="abi_yk_device_stats" type-id="a9f33dc2" mangled-name="abi_yk_device_stats" visibility="default" elf-symbol-id="abi_yk_device_stats"/>
<var-decl name="abi_yk_device_traits" type-id="47ea5db6" mangled-name="abi_yk_device_traits" visibility="default" elf-symbol-id="abi_yk_device_traits"/>
<var-decl name="abi_yk_emitter_emit" type-id="10239d9b" mangled-name="abi_yk_emitter_emit" visibility="default" elf-symbol-id="abi_yk_emitter_emit"/>
<var-decl name="abi_yk_emitter_emit_spans" type-id="5aab6330" mangled-name="abi_yk_emitter_emit_spans" visibility="default" elf-symbol-id="abi_yk_emitter_emit_spans"/>
<var-decl name="abi_yk_energy" type-id="a8702cec" mangled-name="abi_yk_energy" visibility="default" elf-symbol-id="abi_yk_energy"/>
<var-decl name="abi_yk_energy_destroy" type-id="e25c7f83" mangled-name="abi_yk_energy_destroy" visibility="default" elf-symbol-id="abi_yk_energy_destroy"/>
<var-decl name="abi_yk_energy_joules" type-id="2e9dc659" mangled-name="abi_yk_energy_joules" visibility="default" elf-symbol-id="abi_yk_energy_joules"/>
<var-decl name="abi_yk_energy_options" type-id="3f795807" mangled-name="abi_yk_energy_options" visibility="default" elf-symbol-id="abi_yk_energy_options"/>
<var-decl name="abi_yk_energy_read" type-id="3d731196" mangled-name="abi_yk_energy_read" visibility="default" elf-symbol-id="abi_yk_energy_read"/>
<var-decl name="abi_yk_energy_start" type-id="78cd5daf" mangled-name="abi_yk_energy_start" visibility="default" elf-symbol-id="abi_yk_energy_start"/>
<var-decl name="abi_yk_energy_stop" type-id="e25c7f83" mangled-name="abi_yk_energy_stop" visibility="default" elf-symbol-id="abi_yk_energy_stop"/>
<var-decl name="abi_yk_error_message" type-id="e5f872ed" mangled-name="abi_yk_error_message" visibility="default" elf-symbol-id="abi_yk_error_message"/>
<var-decl name="abi_yk_error_set" type-id="03cdb46d" mangled-name="abi_yk_error_set" visibility="default" elf-symbol-id="abi_yk_error_set"/>
<var-decl name="abi_yk_extent" type-id="d4206660" mangled-name="abi_yk_extent" visibility="default" elf-symbol-id="abi_yk_extent"/>
<var-decl name="abi_yk_extent_of" type-id="ac34ed09" mangled-name="abi_yk_extent_of" visibility="default" elf-symbol-id="abi_yk_extent_of"/>
<var-decl name="abi_yk_field" type-id="1073e208" mangled-name="abi_yk_field" visibility="default" elf-symbol-id="abi_yk_field"/>
<var-decl name="abi_yk_file_info" type-id="cfa72345" mangled-name="abi_yk_file_info" visibility="default" elf-symbol-id="abi_yk_file_info"/>
<var-decl name="abi_yk_governor_cpu_seconds" type-id="db9bd804" mangled-name="abi_yk_governor_cpu_seconds" visibility="default" elf-symbol-id="abi_yk_governor_cpu_seconds"/>
<var-decl name="abi_yk_governor_device" type-id="d62c8117" mangled-name="abi_yk_governor_device" visibility="default" elf-symbol-id="abi_yk_governor_device"/>
<var-decl name="abi_yk_governor_means" type-id="8e54c449" mangled-name="abi_yk_governor_means" visibility="default" elf-symbol-id="abi_yk_governor_means"/>
<var-decl name="abi_yk_governor_options" type-id="4e4c01c1" mangled-name="abi_yk_governor_options" visibility="default" elf-symbol-id="abi_yk_governor_options"/>
<var-decl name="abi_yk_governor_read_device" type-id="7481eb7a" mangled-name="abi_yk_governor_read_device" visibility="default" elf-symbol-id="abi_yk_governor_read_device"/>
<var-decl name="abi_yk_governor_rule" type-id="b2ecf7df" mangled-name="abi_yk_governor_rule" visibility="default" elf-symbol-id="abi_yk_governor_rule"/>
<var-decl name="abi_yk_governor_start" type-id="caa345f1" mangled-name="abi_yk_governor_start" visibility="default" elf-symbol-id="abi_yk_governor_start"/>
<var-decl name="abi_yk_governor_stop" type-id="272f9e27" mangled-name="abi_yk_governor_stop" visibility="default" elf-symbol-id="abi_yk_governor_stop"/>
<var-decl name="abi_yk_graph_add" type-id="0f5dbaac" mangled-name="abi_yk_graph_add" visibility="default" elf-symbol-id="abi_yk_graph_add"/>
<var-decl name="abi_yk_graph_add_array" type-id="df076e3c" mangled-name="abi_yk_graph_add_array" visibility="default" elf-symbol-id="abi_yk_graph_add_array"/>
<var-decl name="abi_yk_graph_add_dataset" type-id="05c37514" mangled-name="abi_yk_graph_add_dataset" visibility="default" elf-symbol-id="abi_yk_graph_add_dataset"/>
<var-decl name="abi_yk_graph_add_kernel" type-id="ef5df7ba" mangled-name="abi_yk_graph_add_kernel" visibility="default" elf-symbol-id="abi_yk_graph_add_kernel"/>
<var-decl name="abi_yk_graph_add_records" type-id="be50a567" mangled-name="abi_yk_graph_add_records" visibility="default" elf-symbol-id="abi_yk_graph_add_records"/>
<var-decl name="abi_yk_graph_add_sink" type-id="5df59b7a" mangled-name="abi_yk_graph_add_sink" visibility="default" elf-symbol-id="abi_yk_graph_add_sink"/>
<var-decl name="abi_yk_graph_add_source" type-id="70b65046" mangled-name="abi_yk_graph_add_source" visibility="default" elf-symbol-id="abi_yk_graph_add_source"/>
<var-decl name="abi_yk_graph_chain" type-id="02f0d065" mangled-name="abi_yk_graph_chain" visibility="default" elf-symbol-id="abi_yk_graph_chain"/>
<var-decl name="abi_yk_graph_check" type-id="02f0d065" mangled-name="abi_yk_graph_check" visibility="default" elf-symbol-id="abi_yk_graph_check"/>
<var-decl name="abi_yk_graph_cluster" type-id="f871cac5" mangled-name="abi_yk_graph_cluster" visibility="default" elf-symbol-id="abi_yk_graph_cluster"/>
<var-decl name="abi_yk_graph_connect" type-id="d637e6fd" mangled-name="abi_yk_graph_connect" visibility="default" elf-symbol-id="abi_yk_graph_connect"/>
<var-decl name="abi_yk_graph_create" type-id="5f6302de" mangled-name="abi_yk_graph_create" visibility="default" elf-symbol-id="abi_yk_graph_create"/>
<var-decl name="abi_yk_graph_create_local" type-id="5f6302de" mangled-name="abi_yk_graph_create_local" visibility="default" elf-symbol-id="abi_yk_graph_create_local"/>
<var-decl name="abi_yk_graph_destroy" type-id="c064674d" mangled-name="abi_yk_graph_destroy" visibility="default" elf-symbol-id="abi_yk_graph_destroy"/>
<var-decl name="abi_yk_graph_feed_back" type-id="d637e6fd" mangled-name="abi_yk_graph_feed_back" visibility="default" elf-symbol-id="abi_yk_graph_feed_back"/>
<var-decl name="abi_yk_graph_resume" type-id="151c87e3" mangled-name="abi_yk_graph_resume" visibility="default" elf-symbol-id="abi_yk_graph_resume"/>
<var-decl name="abi_yk_graph_run" type-id="02f0d065" mangled-name="abi_yk_graph_run" visibility="default" elf-symbol-id="abi_yk_graph_run"/>
<var-decl name="abi_yk_graph_runtime" type-id="3fafba9f" mangled-name="abi_yk_graph_runtime" visibility="default" elf-symbol-id="abi_yk_graph_runtime"/>
<var-decl name="abi_yk_graphs_are_local" type-id="32246342" mangled-name="abi_yk_graphs_are_local" visibility="default" elf-symbol-id="abi_yk_graphs_are_local"/>
<var-decl name="abi_yk_graphs_set_local" type-id="88c6b12a" mangled-name="abi_yk_graphs_set_local" visibility="default" elf-symbol-id="abi_yk_graphs_set_local"/>
<var-decl name="abi_yk_grid" type-id="098c186c" mangled-name="abi_yk_grid" visibility="default" elf-symbol-id="abi_yk_grid"/>
<var-decl name="abi_yk_grid_over" type-id="9b2b0387" mangled-name="abi_yk_grid_over" visibility="default" elf-symbol-id="abi_yk_grid_over"/>
<var-decl name="abi_yk_header" type-id="ea164f67" mangled-name="abi_yk_header" visibility="default" elf-symbol-id="abi_yk_header"/>
<var-decl name="abi_yk_indexing" type-id="917459c4" mangled-name="abi_yk_indexing" visibility="default" elf-symbol-id="abi_yk_indexing"/>
<var-decl name="abi_yk_isa_check" type-id="9f598350" mangled-name="abi_yk_isa_check" visibility="default" elf-symbol-id="abi_yk_isa_check"/>
<var-decl name="abi_yk_isa_name" type-id="e5f872ed" mangled-name="abi_yk_isa_name" visibility="default" elf-symbol-id="abi_yk_isa_name"/>
<var-decl name="abi_yk_job_enter" type-id="2363ae2b" mangled-name="abi_yk_job_enter" visibility="default" elf-symbol-id="abi_yk_job_enter"/>
<var-decl name="abi_yk_job_name" type-id="e5f872ed" mangled-name="abi_yk_job_name" visibility="default" elf-symbol-id="abi_yk_job_name"/>
<var-decl name="abi_yk_journal_append" type-id="25493755" mangled-name="abi_yk_journal_append" visibility="default" elf-symbol-id="abi_yk_journal_append"/>
<var-decl name="abi_yk_journal_clear" type-id="75637c0c" mangled-name="abi_yk_journal_clear" visibility="default" elf-symbol-id="abi_yk_journal_clear"/>
<var-decl name="abi_yk_journal_close" type-id="75637c0c" mangled-name="abi_yk_journal_close" visibility="default" elf-symbol-id="abi_yk_journal_close"/>
<var-decl name="abi_yk_journal_count" type-id="c98c4e0b" mangled-name="abi_yk_journal_count" visibility="default" elf-symbol-id="abi_yk_journal_count"/>
<var-decl name="abi_yk_journal_due" type-id="e90765b1" mangled-name="abi_yk_journal_due" visibility="default" elf-symbol-id="abi_yk_journal_due"/>
<var-decl name="abi_yk_journal_enter" type-id="9f9edc82" mangled-name="abi_yk_journal_enter" visibility="default" elf-symbol-id="abi_yk_journal_enter"/>
<var-decl name="abi_yk_journal_entered" type-id="3bf7e8a6" mangled-name="abi_yk_journal_entered" visibility="default" elf-symbol-id="abi_yk_journal_entered"/>
<var-decl name="abi_yk_journal_expect" type-id="217e556e" mangled-name="abi_yk_journal_expect" visibility="default" elf-symbol-id="abi_yk_journal_expect"/>
<var-decl name="abi_yk_journal_expect_bytes" type-id="f35e1aad" mangled-name="abi_yk_journal_expect_bytes" visibility="default" elf-symbol-id="abi_yk_journal_expect_bytes"/>
<var-decl name="abi_yk_journal_expect_matrix" type-id="94f6d97b" mangled-name="abi_yk_journal_expect_matrix" visibility="default" elf-symbol-id="abi_yk_journal_expect_matrix"/>
<var-decl name="abi_yk_journal_expect_rows" type-id="ee82409f" mangled-name="abi_yk_journal_expect_rows" visibility="default" elf-symbol-id="abi_yk_journal_expect_rows"/>
<var-decl name="abi_yk_journal_finish" type-id="1d458554" mangled-name="abi_yk_journal_finish" visibility="default" elf-symbol-id="abi_yk_journal_finish"/>
<var-decl name="abi_yk_journal_get" type-id="7e7fddcd" mangled-name="abi_yk_journal_get" visibility="default" elf-symbol-id="abi_yk_journal_get"/>
<var-decl name="abi_yk_journal_open" type-id="e5f77760" mangled-name="abi_yk_journal_open" visibility="default" elf-symbol-id="abi_yk_journal_open"/>
<var-decl name="abi_yk_journal_options" type-id="e84de23a" mangled-name="abi_yk_journal_options" visibility="default" elf-symbol-id="abi_yk_journal_options"/>
<var-decl name="abi_yk_journal_put" type-id="21bbe890" mangled-name="abi_yk_journal_put" visibility="default" elf-symbol-id="abi_yk_journal_put"/>
<var-decl name="abi_yk_journal_replay" type-id="1d2fbb60" mangled-name="abi_yk_journal_replay" visibility="default" elf-symbol-id="abi_yk_journal_replay"/>
<var-decl name="abi_yk_journal_resumed" type-id="11e3bb24" mangled-name="abi_yk_journal_resumed" visibility="default" elf-symbol-id="abi_yk_journal_resumed"/>
<var-decl name="abi_yk_journal_save" type-id="1d458554" mangled-name="abi_yk_journal_save" visibility="default" elf-symbol-id="abi_yk_journal_save"/>
<var-decl name="abi_yk_kernel_argument" type-id="69055bff" mangled-name="abi_yk_kernel_argument" visibility="default" elf-symbol-id="abi_yk_kernel_argument"/>
<var-decl name="abi_yk_kernel_code" type-id="cc872c2d" mangled-name="abi_yk_kernel_code" visibility="default" elf-symbol-id="abi_yk_kernel_code"/>
<var-decl name="abi_yk_kernel_grid" type-id="79e0c9ce" mangled-name="abi_yk_kernel_grid" visibility="default" elf-symbol-id="abi_yk_kernel_grid"/>
<var-decl name="abi_yk_kernel_operator" type-id="62600a2e" mangled-name="abi_yk_kernel_operator" visibility="default" elf-symbol-id="abi_yk_kernel_operator"/>
<var-decl name="abi_yk_kernel_role" type-id="c65959ce" mangled-name="abi_yk_kernel_role" visibility="default" elf-symbol-id="abi_yk_kernel_role"/>
<var-decl name="abi_yk_kernel_work" type-id="1004c5e5" mangled-name="abi_yk_kernel_work" visibility="default" elf-symbol-id="abi_yk_kernel_work"/>
<var-decl name="abi_yk_key_batch" type-id="c639dc18" mangled-name="abi_yk_key_batch" visibility="default" elf-symbol-id="abi_yk_key_batch"/>
<var-decl name="abi_yk_key_batch_emit" type-id="21080f38" mangled-name="abi_yk_key_batch_emit" visibility="default" elf-symbol-id="abi_yk_key_batch_emit"/>
<var-decl name="abi_yk_key_batch_emit_span" type-id="63b9f318" mangled-name="abi_yk_key_batch_emit_span" visibility="default" elf-symbol-id="abi_yk_key_batch_emit_span"/>
<var-decl name="abi_yk_key_to_number" type-id="caa804f2" mangled-name="abi_yk_key_to_number" visibility="default" elf-symbol-id="abi_yk_key_to_number"/>
<var-decl name="abi_yk_kmeans_fit" type-id="7a6c7382" mangled-name="abi_yk_kmeans_fit" visibility="default" elf-symbol-id="abi_yk_kmeans_fit"/>
<var-decl name="abi_yk_kmeans_init" type-id="3cf6aa1c" mangled-name="abi_yk_kmeans_init" visibility="default" elf-symbol-id="abi_yk_kmeans_init"/>
<var-decl name="abi_yk_kmeans_model" type-id="103cda29" mangled-name="abi_yk_kmeans_model" visibility="default" elf-symbol-id="abi_yk_kmeans_model"/>
<var-decl name="abi_yk_kmeans_model_free" type-id="2c524fdc" mangled-name="abi_yk_kmeans_model_free" visibility="default" elf-symbol-id="abi_yk_kmeans_model_free"/>
<var-decl name="abi_yk_kmeans_model_load" type-id="fac42c2d" mangled-name="abi_yk_kmeans_model_load" visibility="default" elf-symbol-id="abi_yk_kmeans_model_load"/>
<var-decl name="abi_yk_kmeans_model_save" type-id="d8fbf950" mangled-name="abi_yk_kmeans_model_save" visibility="default" elf-symbol-id="abi_yk_kmeans_model_save"/>
<var-decl name="abi_yk_kmeans_options" type-id="74b91ae8" mangled-name="abi_yk_kmeans_options" visibility="default" elf-symbol-id="abi_yk_kmeans_options"/>
<var-decl name="abi_yk_kmeans_predict" type-id="73553a70" mangled-name="abi_yk_kmeans_predict" visibility="default" elf-symbol-id="abi_yk_kmeans_predict"/>
<var-decl name="abi_yk_kmeans_round" type-id="cf2a7bb2" mangled-name="abi_yk_kmeans_round" visibility="default" elf-symbol-id="abi_yk_kmeans_round"/>
<var-decl name="abi_yk_kmeans_transform" type-id="1dc25c7a" mangled-name="abi_yk_kmeans_transform" visibility="default" elf-symbol-id="abi_yk_kmeans_transform"/>
<var-decl name="abi_yk_knn_classify" type-id="8a8ba986" mangled-name="abi_yk_knn_classify" visibility="default" elf-symbol-id="abi_yk_knn_classify"/>
<var-decl name="abi_yk_knn_options" type-id="3d10ed7c" mangled-name="abi_yk_knn_options" visibility="default" elf-symbol-id="abi_yk_knn_options"/>
<var-decl name="abi_yk_knn_regress" type-id="8a8ba986" mangled-name="abi_yk_knn_regress" visibility="default" elf-symbol-id="abi_yk_knn_regress"/>
<var-decl name="abi_yk_knn_search" type-id="d58558f2" mangled-name="abi_yk_knn_search" visibility="default" elf-symbol-id="abi_yk_knn_search"/>
<var-decl name="abi_yk_language" type-id="9238fa5a" mangled-name="abi_yk_language" visibility="default" elf-symbol-id="abi_yk_language"/>
<var-decl name="abi_yk_lease_add" type-id="6e62d27d" mangled-name="abi_yk_lease_add" visibility="default" elf-symbol-id="abi_yk_lease_add"/>
<var-decl name="abi_yk_lease_advance" type-id="3adebbb6" mangled-name="abi_yk_lease_advance" visibility="default" elf-symbol-id="abi_yk_lease_advance"/>
<var-decl name="abi_yk_lease_check" type-id="8e87d3cc" mangled-name="abi_yk_lease_check" visibility="default" elf-symbol-id="abi_yk_lease_check"/>
<var-decl name="abi_yk_leased_job" type-id="9580dd6a" mangled-name="abi_yk_leased_job" visibility="default" elf-symbol-id="abi_yk_leased_job"/>
<var-decl name="abi_yk_leased_round" type-id="d30c992b" mangled-name="abi_yk_leased_round" visibility="default" elf-symbol-id="abi_yk_leased_round"/>
<var-decl name="abi_yk_leases_announce" type-id="264f2344" mangled-name="abi_yk_leases_announce" visibility="default" elf-symbol-id="abi_yk_leases_announce"/>
<var-decl name="abi_yk_leases_round" type-id="13d2bda7" mangled-name="abi_yk_leases_round" visibility="default" elf-symbol-id="abi_yk_leases_round"/>
<var-decl name="abi_yk_leases_run" type-id="fea7c213" mangled-name="abi_yk_leases_run" visibility="default" elf-symbol-id="abi_yk_leases_run"/>
<var-decl name="abi_yk_loader" type-id="277d9cf1" mangled-name="abi_yk_loader" visibility="default" elf-symbol-id="abi_yk_loader"/>
<var-decl name="abi_yk_mapreduce" type-id="3932ed9c" mangled-name="abi_yk_mapreduce" visibility="default" elf-symbol-id="abi_yk_mapreduce"/>
<var-decl name="abi_yk_mapreduce_run" type-id="8b62c761" mangled-name="abi_yk_mapreduce_run" visibility="default" elf-symbol-id="abi_yk_mapreduce_run"/>
<var-decl name="abi_yk_match_sink" type-id="1223441b" mangled-name="abi_yk_match_sink" visibility="default" elf-symbol-id="abi_yk_match_sink"/>
<var-decl name="abi_yk_matches" type-id="699108d7" mangled-name="abi_yk_matches" visibility="default" elf-symbol-id="abi_yk_matches"/>
<var-decl name="abi_yk_memory_alloc" type-id="fad409c7" mangled-name="abi_yk_memory_alloc" visibility="default" elf-symbol-id="abi_yk_memory_alloc"/>
<var-decl name="abi_yk_memory_available" type-id="dd08b7bc" mangled-name="abi_yk_memory_available" visibility="default" elf-symbol-id="abi_yk_memory_available"/>
<var-decl name="abi_yk_memory_free" type-id="3a564b62" mangled-name="abi_yk_memory_free" visibility="default" elf-symbol-id="abi_yk_memory_free"/>
<var-decl name="abi_yk_memory_limit" type-id="5563a9f1" mangled-name="abi_yk_memory_limit" visibility="default" elf-symbol-id="abi_yk_memory_limit"/>
<var-decl name="abi_yk_merge_mode" type-id="274d682a" mangled-name="abi_yk_merge_mode" visibility="default" elf-symbol-id="abi_yk_merge_mode"/>
<var-decl name="abi_yk_message" type-id="89f7d4ed" mangled-name="abi_yk_message" visibility="default" elf-symbol-id="abi_yk_message"/>
<var-decl name="abi_yk_message_kind" type-id="604b936e" mangled-name="abi_yk_message_kind" visibility="default" elf-symbol-id="abi_yk_message_kind"/>
<var-decl name="abi_yk_message_level" type-id="abed3402" mangled-name="abi_yk_message_level" visibility="default" elf-symbol-id="abi_yk_message_level"/>
<var-decl name="abi_yk_message_release" type-id="a786f7ec" mangled-name="abi_yk_message_release" visibility="default" elf-symbol-id="abi_yk_message_release"/>
<var-decl name="abi_yk_metric" type-id="347eb1e8" mangled-name="abi_yk_metric" visibility="default" elf-symbol-id="abi_yk_metric"/>
<var-decl name="abi_yk_missing" type-id="f2630dc0" mangled-name="abi_yk_missing" visibility="default" elf-symbol-id="abi_yk_missing"/>
<var-decl name="abi_yk_mlp_columns" type-id="c057256d" mangled-name="abi_yk_mlp_columns" visibility="default" elf-symbol-id="abi_yk_mlp_columns"/>
<var-decl name="abi_yk_mlp_epoch" type-id="bd740797" mangled-name="abi_yk_mlp_epoch" visibility="default" elf-symbol-id="abi_yk_mlp_epoch"/>
<var-decl name="abi_yk_mlp_layer" type-id="e3e2916b" mangled-name="abi_yk_mlp_layer" visibility="default" elf-symbol-id="abi_yk_mlp_layer"/>
<var-decl name="abi_yk_mlp_model" type-id="f08446e3" mangled-name="abi_yk_mlp_model" visibility="default" elf-symbol-id="abi_yk_mlp_model"/>
<var-decl name="abi_yk_mlp_model_free" type-id="33a09272" mangled-name="abi_yk_mlp_model_free" visibility="default" elf-symbol-id="abi_yk_mlp_model_free"/>
<var-decl name="abi_yk_mlp_model_load" type-id="af9233d5" mangled-name="abi_yk_mlp_model_load" visibility="default" elf-symbol-id="abi_yk_mlp_model_load"/>
<var-decl name="abi_yk_mlp_model_save" type-id="411794e8" mangled-name="abi_yk_mlp_model_save" visibility="default" elf-symbol-id="abi_yk_mlp_model_save"/>
<var-decl name="abi_yk_mlp_moments" type-id="79e849fb" mangled-name="abi_yk_mlp_moments" visibility="default" elf-symbol-id="abi_yk_mlp_moments"/>
<var-decl name="abi_yk_mlp_options" type-id="4c98d0be" mangled-name="abi_yk_mlp_options" visibility="default" elf-symbol-id="abi_yk_mlp_options"/>
<var-decl name="abi_yk_mlp_outputs" type-id="de9cb64a" mangled-name="abi_yk_mlp_outputs" visibility="default" elf-symbol-id="abi_yk_mlp_outputs"/>
<var-decl name="abi_yk_mlp_predict" type-id="e5e6ddcd" mangled-name="abi_yk_mlp_predict" visibility="default" elf-symbol-id="abi_yk_mlp_predict"/>
<var-decl name="abi_yk_mlp_train" type-id="7399b5e5" mangled-name="abi_yk_mlp_train" visibility="default" elf-symbol-id="abi_yk_mlp_train"/>
<var-decl name="abi_yk_native" type-id="eafdf5e1" mangled-name="abi_yk_native" visibility="default" elf-symbol-id="abi_yk_native"/>
<var-decl name="abi_yk_native_buffer" type-id="9af82eda" mangled-name="abi_yk_native_buffer" visibility="default" elf-symbol-id="abi_yk_native_buffer"/>
<var-decl name="abi_yk_needs" type-id="8eeb35af" mangled-name="abi_yk_needs" visibility="default" elf-symbol-id="abi_yk_needs"/>
<var-decl name="abi_yk_node_set_ranks" type-id="ea225872" mangled-name="abi_yk_node_set_ranks" visibility="default" elf-symbol-id="abi_yk_node_set_ranks"/>
<var-decl name="abi_yk_node_set_side" type-id="f99b0bd2" mangled-name="abi_yk_node_set_side" visibility="default" elf-symbol-id="abi_yk_node_set_side"/>
<var-decl name="abi_yk_node_set_splits" type-id="9d7429d4" mangled-name="abi_yk_node_set_splits" visibility="default" elf-symbol-id="abi_yk_node_set_splits"/>
<var-decl name="abi_yk_node_set_state" type-id="8e7c8f0b" mangled-name="abi_yk_node_set_state" visibility="default" elf-symbol-id="abi_yk_node_set_state"/>
<var-decl name="abi_yk_node_side" type-id="b61874d3" mangled-name="abi_yk_node_side" visibility="default" elf-symbol-id="abi_yk_node_side"/>
<var-decl name="abi_yk_node_splits" type-id="cf2bc59d" mangled-name="abi_yk_node_splits" visibility="default" elf-symbol-id="abi_yk_node_splits"/>
<var-decl name="abi_yk_number_to_key" type-id="117ae01f" mangled-name="abi_yk_number_to_key" visibility="default" elf-symbol-id="abi_yk_number_to_key"/>
<var-decl name="abi_yk_number_type" type-id="a6e0da22" mangled-name="abi_yk_number_type" visibility="default" elf-symbol-id="abi_yk_number_type"/>
<var-decl name="abi_yk_operator" type-id="49e169a4" mangled-name="abi_yk_operator" visibility="default" elf-symbol-id="abi_yk_operator"/>
<var-decl name="abi_yk_operator_mode" type-id="3089894a" mangled-name="abi_yk_operator_mode" visibility="default" elf-symbol-id="abi_yk_operator_mode"/>
<var-decl name="abi_yk_optimizer" type-id="517b6c9d" mangled-name="abi_yk_optimizer" visibility="default" elf-symbol-id="abi_yk_optimizer"/>
<var-decl name="abi_yk_parameter_spec" type-id="ffbe6805" mangled-name="abi_yk_parameter_spec" visibility="default" elf-symbol-id="abi_yk_parameter_spec"/>
<var-decl name="abi_yk_parameter_type" type-id="ff172a40" mangled-name="abi_yk_parameter_type" visibility="default" elf-symbol-id="abi_yk_parameter_type"/>
<var-decl name="abi_yk_pipeline_check" type-id="ee3c3cc0" mangled-name="abi_yk_pipeline_check" visibility="default" elf-symbol-id="abi_yk_pipeline_check"/>
<var-decl name="abi_yk_pipeline_destroy" type-id="911dc513" mangled-name="abi_yk_pipeline_destroy" visibility="default" elf-symbol-id="abi_yk_pipeline_destroy"/>
<var-decl name="abi_yk_pipeline_draw" type-id="45135b2c" mangled-name="abi_yk_pipeline_draw" visibility="default" elf-symbol-id="abi_yk_pipeline_draw"/>
<var-decl name="abi_yk_pipeline_fact" type-id="46e641f7" mangled-name="abi_yk_pipeline_fact" visibility="default" elf-symbol-id="abi_yk_pipeline_fact"/>
<var-decl name="abi_yk_pipeline_fact_at" type-id="7b0e640c" mangled-name="abi_yk_pipeline_fact_at" visibility="default" elf-symbol-id="abi_yk_pipeline_fact_at"/>
<var-decl name="abi_yk_pipeline_list_files" type-id="a694502c" mangled-name="abi_yk_pipeline_list_files" visibility="default" elf-symbol-id="abi_yk_pipeline_list_files"/>
<var-decl name="abi_yk_pipeline_load" type-id="70f17d43" mangled-name="abi_yk_pipeline_load" visibility="default" elf-symbol-id="abi_yk_pipeline_load"/>
<var-decl name="abi_yk_pipeline_operator_at" type-id="d279078c" mangled-name="abi_yk_pipeline_operator_at" visibility="default" elf-symbol-id="abi_yk_pipeline_operator_at"/>
<var-decl name="abi_yk_pipeline_options" type-id="6351b7d5" mangled-name="abi_yk_pipeline_options" visibility="default" elf-symbol-id="abi_yk_pipeline_options"/>
<var-decl name="abi_yk_pipeline_run" type-id="ee3c3cc0" mangled-name="abi_yk_pipeline_run" visibility="default" elf-symbol-id="abi_yk_pipeline_run"/>
<var-decl name="abi_yk_plugin" type-id="c7090f81" mangled-name="abi_yk_plugin" visibility="default" elf-symbol-id="abi_yk_plugin"/>
<var-decl name="abi_yk_plugin_note" type-id="563e0994" mangled-name="abi_yk_plugin_note" visibility="default" elf-symbol-id="abi_yk_plugin_note"/>
<var-decl name="abi_yk_port_spec" type-id="808dd695" mangled-name="abi_yk_port_spec" visibility="default" elf-symbol-id="abi_yk_port_spec"/>
<var-decl name="abi_yk_port_type" type-id="374686f0" mangled-name="abi_yk_port_type" visibility="default" elf-symbol-id="abi_yk_port_type"/>
<var-decl name="abi_yk_power_sample" type-id="e5ee7e00" mangled-name="abi_yk_power_sample" visibility="default" elf-symbol-id="abi_yk_power_sample"/>
<var-decl name="abi_yk_power_scope" type-id="618187d2" mangled-name="abi_yk_power_scope" visibility="default" elf-symbol-id="abi_yk_power_scope"/>
<var-decl name="abi_yk_prediction_sink" type-id="9aaa1777" mangled-name="abi_yk_prediction_sink" visibility="default" elf-symbol-id="abi_yk_prediction_sink"/>
<var-decl name="abi_yk_predictions" type-id="49b3a6a6" mangled-name="abi_yk_predictions" visibility="default" elf-symbol-id="abi_yk_predictions"/>
<var-decl name="abi_yk_program" type-id="95f92744" mangled-name="abi_yk_program" visibility="default" elf-symbol-id="abi_yk_program"/>
<var-decl name="abi_yk_progress" type-id="b88227c9" mangled-name="abi_yk_progress" visibility="default" elf-symbol-id="abi_yk_progress"/>
<var-decl name="abi_yk_quoting" type-id="b75901d5" mangled-name="abi_yk_quoting" visibility="default" elf-symbol-id="abi_yk_quoting"/>
<var-decl name="abi_yk_ranks" type-id="532613c9" mangled-name="abi_yk_ranks" visibility="default" elf-symbol-id="abi_yk_ranks"/>
<var-decl name="abi_yk_record" type-id="5b4cbcbb" mangled-name="abi_yk_record" visibility="default" elf-symbol-id="abi_yk_record"/>
<var-decl name="abi_yk_record_batch" type-id="f68631f2" mangled-name="abi_yk_record_batch" visibility="default" elf-symbol-id="abi_yk_record_batch"/>
<var-decl name="abi_yk_record_field" type-id="76a58096" mangled-name="abi_yk_record_field" visibility="default" elf-symbol-id="abi_yk_record_field"/>
<var-decl name="abi_yk_record_format" type-id="55d11f07" mangled-name="abi_yk_record_format" visibility="default" elf-symbol-id="abi_yk_record_format"/>
<var-decl name="abi_yk_record_schema" type-id="05dfb24f" mangled-name="abi_yk_record_schema" visibility="default" elf-symbol-id="abi_yk_record_schema"/>
<var-decl name="abi_yk_record_type" type-id="081680f2" mangled-name="abi_yk_record_type" visibility="default" elf-symbol-id="abi_yk_record_type"/>
<var-decl name="abi_yk_records_field" type-id="f760abab" mangled-name="abi_yk_records_field" visibility="default" elf-symbol-id="abi_yk_records_field"/>
<var-decl name="abi_yk_records_text" type-id="c9769dac" mangled-name="abi_yk_records_text" visibility="default" elf-symbol-id="abi_yk_records_text"/>
<var-decl name="abi_yk_reduction_emit" type-id="0fc7408e" mangled-name="abi_yk_reduction_emit" visibility="default" elf-symbol-id="abi_yk_reduction_emit"/>
<var-decl name="abi_yk_reduction_next" type-id="ddba6578" mangled-name="abi_yk_reduction_next" visibility="default" elf-symbol-id="abi_yk_reduction_next"/>
<var-decl name="abi_yk_reduction_partition" type-id="5879f7ca" mangled-name="abi_yk_reduction_partition" visibility="default" elf-symbol-id="abi_yk_reduction_partition"/>
<var-decl name="abi_yk_result_arrays" type-id="da9c07e0" mangled-name="abi_yk_result_arrays" visibility="default" elf-symbol-id="abi_yk_result_arrays"/>
<var-decl name="abi_yk_route" type-id="6a64de7f" mangled-name="abi_yk_route" visibility="default" elf-symbol-id="abi_yk_route"/>
<var-decl name="abi_yk_row_groups" type-id="23c8966f" mangled-name="abi_yk_row_groups" visibility="default" elf-symbol-id="abi_yk_row_groups"/>
<var-decl name="abi_yk_row_pairs" type-id="2b97b06a" mangled-name="abi_yk_row_pairs" visibility="default" elf-symbol-id="abi_yk_row_pairs"/>
<var-decl name="abi_yk_runtime_cancel" type-id="8123dfcd" mangled-name="abi_yk_runtime_cancel" visibility="default" elf-symbol-id="abi_yk_runtime_cancel"/>
<var-decl name="abi_yk_runtime_check" type-id="71ccc2ae" mangled-name="abi_yk_runtime_check" visibility="default" elf-symbol-id="abi_yk_runtime_check"/>
<var-decl name="abi_yk_runtime_cluster" type-id="d94fede5" mangled-name="abi_yk_runtime_cluster" visibility="default" elf-symbol-id="abi_yk_runtime_cluster"/>
<var-decl name="abi_yk_runtime_create" type-id="7aa28966" mangled-name="abi_yk_runtime_create" visibility="default" elf-symbol-id="abi_yk_runtime_create"/>
<var-decl name="abi_yk_runtime_destroy" type-id="8123dfcd" mangled-name="abi_yk_runtime_destroy" visibility="default" elf-symbol-id="abi_yk_runtime_destroy"/>
<var-decl name="abi_yk_runtime_in_step" type-id="9acfc380" mangled-name="abi_yk_runtime_in_step" visibility="default" elf-symbol-id="abi_yk_runtime_in_step"/>
<var-decl name="abi_yk_runtime_lanes" type-id="786a0cf5" mangled-name="abi_yk_runtime_lanes" visibility="default" elf-symbol-id="abi_yk_runtime_lanes"/>
<var-decl name="abi_yk_runtime_memory" type-id="963d7233" mangled-name="abi_yk_runtime_memory" visibility="default" elf-symbol-id="abi_yk_runtime_memory"/>
<var-decl name="abi_yk_runtime_mtbf" type-id="ec363ef4" mangled-name="abi_yk_runtime_mtbf" visibility="default" elf-symbol-id="abi_yk_runtime_mtbf"/>
<var-decl name="abi_yk_runtime_named_devices" type-id="786a0cf5" mangled-name="abi_yk_runtime_named_devices" visibility="default" elf-symbol-id="abi_yk_runtime_named_devices"/>
<var-decl name="abi_yk_runtime_options" type-id="d4d682b7" mangled-name="abi_yk_runtime_options" visibility="default" elf-symbol-id="abi_yk_runtime_options"/>
<var-decl name="abi_yk_runtime_policy" type-id="6197cadd" mangled-name="abi_yk_runtime_policy" visibility="default" elf-symbol-id="abi_yk_runtime_policy"/>
<var-decl name="abi_yk_runtime_poll_progress" type-id="cb3aa977" mangled-name="abi_yk_runtime_poll_progress" visibility="default" elf-symbol-id="abi_yk_runtime_poll_progress"/>
<var-decl name="abi_yk_runtime_read_device" type-id="384bdad9" mangled-name="abi_yk_runtime_read_device" visibility="default" elf-symbol-id="abi_yk_runtime_read_device"/>
<var-decl name="abi_yk_runtime_read_stats" type-id="52ed4ee2" mangled-name="abi_yk_runtime_read_stats" visibility="default" elf-symbol-id="abi_yk_runtime_read_stats"/>
<var-decl name="abi_yk_runtime_report" type-id="f0061b5c" mangled-name="abi_yk_runtime_report" visibility="default" elf-symbol-id="abi_yk_runtime_report"/>
<var-decl name="abi_yk_runtime_resume" type-id="8123dfcd" mangled-name="abi_yk_runtime_resume" visibility="default" elf-symbol-id="abi_yk_runtime_resume"/>
<var-decl name="abi_yk_runtime_say" type-id="3235ccfe" mangled-name="abi_yk_runtime_say" visibility="default" elf-symbol-id="abi_yk_runtime_say"/>
<var-decl name="abi_yk_runtime_set_in_step" type-id="100eb4bd" mangled-name="abi_yk_runtime_set_in_step" visibility="default" elf-symbol-id="abi_yk_runtime_set_in_step"/>
<var-decl name="abi_yk_runtime_stats" type-id="2c847b0c" mangled-name="abi_yk_runtime_stats" visibility="default" elf-symbol-id="abi_yk_runtime_stats"/>
<var-decl name="abi_yk_runtime_uses_cpu" type-id="9acfc380" mangled-name="abi_yk_runtime_uses_cpu" visibility="default" elf-symbol-id="abi_yk_runtime_uses_cpu"/>
<var-decl name="abi_yk_scaling" type-id="4e7c72b7" mangled-name="abi_yk_scaling" visibility="default" elf-symbol-id="abi_yk_scaling"/>
<var-decl name="abi_yk_shape" type-id="6ce8883b" mangled-name="abi_yk_shape" visibility="default" elf-symbol-id="abi_yk_shape"/>
<var-decl name="abi_yk_similar_dense" type-id="b5dcaf7a" mangled-name="abi_yk_similar_dense" visibility="default" elf-symbol-id="abi_yk_similar_dense"/>
<var-decl name="abi_yk_similar_options" type-id="d94d3360" mangled-name="abi_yk_similar_options" visibility="default" elf-symbol-id="abi_yk_similar_options"/>
<var-decl name="abi_yk_similar_sparse" type-id="87479ee2" mangled-name="abi_yk_similar_sparse" visibility="default" elf-symbol-id="abi_yk_similar_sparse"/>
<var-decl name="abi_yk_similarity" type-id="d717239d" mangled-name="abi_yk_similarity" visibility="default" elf-symbol-id="abi_yk_similarity"/>
<var-decl name="abi_yk_similarity_name" type-id="36fb15c2" mangled-name="abi_yk_similarity_name" visibility="default" elf-symbol-id="abi_yk_similarity_name"/>
<var-decl name="abi_yk_slide_class" type-id="f98208ea" mangled-name="abi_yk_slide_class" visibility="default" elf-symbol-id="abi_yk_slide_class"/>
<var-decl name="abi_yk_slide_classify" type-id="ebd61baf" mangled-name="abi_yk_slide_classify" visibility="default" elf-symbol-id="abi_yk_slide_classify"/>
<var-decl name="abi_yk_slide_classify_options" type-id="8f3b6367" mangled-name="abi_yk_slide_classify_options" visibility="default" elf-symbol-id="abi_yk_slide_classify_options"/>
<var-decl name="abi_yk_slide_map" type-id="67914618" mangled-name="abi_yk_slide_map" visibility="default" elf-symbol-id="abi_yk_slide_map"/>
<var-decl name="abi_yk_slide_map_free" type-id="220ea449" mangled-name="abi_yk_slide_map_free" visibility="default" elf-symbol-id="abi_yk_slide_map_free"/>
<var-decl name="abi_yk_slide_model_free" type-id="701ea1c0" mangled-name="abi_yk_slide_model_free" visibility="default" elf-symbol-id="abi_yk_slide_model_free"/>
<var-decl name="abi_yk_slide_model_load" type-id="9b4ad00b" mangled-name="abi_yk_slide_model_load" visibility="default" elf-symbol-id="abi_yk_slide_model_load"/>
<var-decl name="abi_yk_slide_model_save" type-id="c5eae722" mangled-name="abi_yk_slide_model_save" visibility="default" elf-symbol-id="abi_yk_slide_model_save"/>
<var-decl name="abi_yk_slide_tile" type-id="63ff20c6" mangled-name="abi_yk_slide_tile" visibility="default" elf-symbol-id="abi_yk_slide_tile"/>
<var-decl name="abi_yk_slide_train" type-id="e9422368" mangled-name="abi_yk_slide_train" visibility="default" elf-symbol-id="abi_yk_slide_train"/>
<var-decl name="abi_yk_slide_train_options" type-id="3756c2af" mangled-name="abi_yk_slide_train_options" visibility="default" elf-symbol-id="abi_yk_slide_train_options"/>
<var-decl name="abi_yk_span" type-id="a56fe08c" mangled-name="abi_yk_span" visibility="default" elf-symbol-id="abi_yk_span"/>
<var-decl name="abi_yk_span_footprint" type-id="17a94daa" mangled-name="abi_yk_span_footprint" visibility="default" elf-symbol-id="abi_yk_span_footprint"/>
<var-decl name="abi_yk_span_part" type-id="c5388630" mangled-name="abi_yk_span_part" visibility="default" elf-symbol-id="abi_yk_span_part"/>
<var-decl name="abi_yk_sparse_block" type-id="08e94677" mangled-name="abi_yk_sparse_block" visibility="default" elf-symbol-id="abi_yk_sparse_block"/>
<var-decl name="abi_yk_sparse_block_count" type-id="d64b4af1" mangled-name="abi_yk_sparse_block_count" visibility="default" elf-symbol-id="abi_yk_sparse_block_count"/>
<var-decl name="abi_yk_sparse_borrow" type-id="2189895f" mangled-name="abi_yk_sparse_borrow" visibility="default" elf-symbol-id="abi_yk_sparse_borrow"/>
<var-decl name="abi_yk_sparse_close" type-id="98edb589" mangled-name="abi_yk_sparse_close" visibility="default" elf-symbol-id="abi_yk_sparse_close"/>
<var-decl name="abi_yk_sparse_describe" type-id="9f9fbf4f" mangled-name="abi_yk_sparse_describe" visibility="default" elf-symbol-id="abi_yk_sparse_describe"/>
<var-decl name="abi_yk_sparse_fields" type-id="b5db0af4" mangled-name="abi_yk_sparse_fields" visibility="default" elf-symbol-id="abi_yk_sparse_fields"/>
<var-decl name="abi_yk_sparse_from_dataset" type-id="613c6260" mangled-name="abi_yk_sparse_from_dataset" visibility="default" elf-symbol-id="abi_yk_sparse_from_dataset"/>
<var-decl name="abi_yk_sparse_info" type-id="dfaad44b" mangled-name="abi_yk_sparse_info" visibility="default" elf-symbol-id="abi_yk_sparse_info"/>
<var-decl name="abi_yk_sparse_open" type-id="7398cc87" mangled-name="abi_yk_sparse_open" visibility="default" elf-symbol-id="abi_yk_sparse_open"/>
<var-decl name="abi_yk_sparse_options" type-id="4d2f1a1b" mangled-name="abi_yk_sparse_options" visibility="default" elf-symbol-id="abi_yk_sparse_options"/>
<var-decl name="abi_yk_sparse_recognize" type-id="79f5feb8" mangled-name="abi_yk_sparse_recognize" visibility="default" elf-symbol-id="abi_yk_sparse_recognize"/>
<var-decl name="abi_yk_sparse_view" type-id="5acaff90" mangled-name="abi_yk_sparse_view" visibility="default" elf-symbol-id="abi_yk_sparse_view"/>
<var-decl name="abi_yk_state_get" type-id="ca53c452" mangled-name="abi_yk_state_get" visibility="default" elf-symbol-id="abi_yk_state_get"/>
<var-decl name="abi_yk_state_get_block" type-id="8fe3194a" mangled-name="abi_yk_state_get_block" visibility="default" elf-symbol-id="abi_yk_state_get_block"/>
<var-decl name="abi_yk_state_put" type-id="ca53c452" mangled-name="abi_yk_state_put" visibility="default" elf-symbol-id="abi_yk_state_put"/>
<var-decl name="abi_yk_state_put_block" type-id="ba7f943c" mangled-name="abi_yk_state_put_block" visibility="default" elf-symbol-id="abi_yk_state_put_block"/>
<var-decl name="abi_yk_status" type-id="2862ac56" mangled-name="abi_yk_status" visibility="default" elf-symbol-id="abi_yk_status"/>
<var-decl name="abi_yk_status_text" type-id="4f21b143" mangled-name="abi_yk_status_text" visibility="default" elf-symbol-id="abi_yk_status_text"/>
<var-decl name="abi_yk_step_columns" type-id="e94a4dbe" mangled-name="abi_yk_step_columns" visibility="default" elf-symbol-id="abi_yk_step_columns"/>
<var-decl name="abi_yk_step_flag" type-id="3580b083" mangled-name="abi_yk_step_flag" visibility="default" elf-symbol-id="abi_yk_step_flag"/>
<var-decl name="abi_yk_step_integer" type-id="6294608e" mangled-name="abi_yk_step_integer" visibility="default" elf-symbol-id="abi_yk_step_integer"/>
<var-decl name="abi_yk_step_number" type-id="f67b354c" mangled-name="abi_yk_step_number" visibility="default" elf-symbol-id="abi_yk_step_number"/>
<var-decl name="abi_yk_step_refuse" type-id="66cd8bb4" mangled-name="abi_yk_step_refuse" visibility="default" elf-symbol-id="abi_yk_step_refuse"/>
<var-decl name="abi_yk_step_seed" type-id="04275e16" mangled-name="abi_yk_step_seed" visibility="default" elf-symbol-id="abi_yk_step_seed"/>
<var-decl name="abi_yk_step_set_columns" type-id="63a3e075" mangled-name="abi_yk_step_set_columns" visibility="default" elf-symbol-id="abi_yk_step_set_columns"/>
<var-decl name="abi_yk_step_text" type-id="ade0edd6" mangled-name="abi_yk_step_text" visibility="default" elf-symbol-id="abi_yk_step_text"/>
<var-decl name="abi_yk_step_texts" type-id="33d78b4b" mangled-name="abi_yk_step_texts" visibility="default" elf-symbol-id="abi_yk_step_texts"/>
<var-decl name="abi_yk_step_type" type-id="dcd59019" mangled-name="abi_yk_step_type" visibility="default" elf-symbol-id="abi_yk_step_type"/>
<var-decl name="abi_yk_stream_alloc" type-id="15687a02" mangled-name="abi_yk_stream_alloc" visibility="default" elf-symbol-id="abi_yk_stream_alloc"/>
<var-decl name="abi_yk_stream_call" type-id="848da708" mangled-name="abi_yk_stream_call" visibility="default" elf-symbol-id="abi_yk_stream_call"/>
<var-decl name="abi_yk_stream_copy" type-id="cbad7a6f" mangled-name="abi_yk_stream_copy" visibility="default" elf-symbol-id="abi_yk_stream_copy"/>
<var-decl name="abi_yk_stream_fill" type-id="3ae2cf9a" mangled-name="abi_yk_stream_fill" visibility="default" elf-symbol-id="abi_yk_stream_fill"/>
<var-decl name="abi_yk_stream_gather" type-id="38b03d6d" mangled-name="abi_yk_stream_gather" visibility="default" elf-symbol-id="abi_yk_stream_gather"/>
<var-decl name="abi_yk_stream_launch" type-id="107a730d" mangled-name="abi_yk_stream_launch" visibility="default" elf-symbol-id="abi_yk_stream_launch"/>
<var-decl name="abi_yk_stream_mark" type-id="4c6f26f1" mangled-name="abi_yk_stream_mark" visibility="default" elf-symbol-id="abi_yk_stream_mark"/>
<var-decl name="abi_yk_stream_read" type-id="0b937d02" mangled-name="abi_yk_stream_read" visibility="default" elf-symbol-id="abi_yk_stream_read"/>
<var-decl name="abi_yk_stream_release" type-id="b8196160" mangled-name="abi_yk_stream_release" visibility="default" elf-symbol-id="abi_yk_stream_release"/>
<var-decl name="abi_yk_stream_room" type-id="ef85fc9c" mangled-name="abi_yk_stream_room" visibility="default" elf-symbol-id="abi_yk_stream_room"/>
<var-decl name="abi_yk_stream_send" type-id="9f4664a1" mangled-name="abi_yk_stream_send" visibility="default" elf-symbol-id="abi_yk_stream_send"/>
<var-decl name="abi_yk_stream_shape" type-id="8626afaf" mangled-name="abi_yk_stream_shape" visibility="default" elf-symbol-id="abi_yk_stream_shape"/>
<var-decl name="abi_yk_stream_traits" type-id="d4426696" mangled-name="abi_yk_stream_traits" visibility="default" elf-symbol-id="abi_yk_stream_traits"/>
<var-decl name="abi_yk_stream_wait" type-id="075d5b21" mangled-name="abi_yk_stream_wait" visibility="default" elf-symbol-id="abi_yk_stream_wait"/>
<var-decl name="abi_yk_stream_write" type-id="0b937d02" mangled-name="abi_yk_stream_write" visibility="default" elf-symbol-id="abi_yk_stream_write"/>
<var-decl name="abi_yk_sum" type-id="b07993f9" mangled-name="abi_yk_sum" visibility="default" elf-symbol-id="abi_yk_sum"/>
<var-decl name="abi_yk_sum_device" type-id="dd53632a" mangled-name="abi_yk_sum_device" visibility="default" elf-symbol-id="abi_yk_sum_device"/>
<var-decl name="abi_yk_sum_round" type-id="d44eb6b8" mangled-name="abi_yk_sum_round" visibility="default" elf-symbol-id="abi_yk_sum_round"/>
<var-decl name="abi_yk_sum_run" type-id="89ada42c" mangled-name="abi_yk_sum_run" visibility="default" elf-symbol-id="abi_yk_sum_run"/>
<var-decl name="abi_yk_sum_run_local" type-id="89ada42c" mangled-name="abi_yk_sum_run_local" visibility="default" elf-symbol-id="abi_yk_sum_run_local"/>
<var-decl name="abi_yk_table_options" type-id="346849f3" mangled-name="abi_yk_table_options" visibility="default" elf-symbol-id="abi_yk_table_options"/>
<var-decl name="abi_yk_task_check" type-id="f6425b3f" mangled-name="abi_yk_task_check" visibility="default" elf-symbol-id="abi_yk_task_check"/>
<var-decl name="abi_yk_task_copy" type-id="d60e3216" mangled-name="abi_yk_task_copy" visibility="default" elf-symbol-id="abi_yk_task_copy"/>
<var-decl name="abi_yk_task_cursor" type-id="54823cdb" mangled-name="abi_yk_task_cursor" visibility="default" elf-symbol-id="abi_yk_task_cursor"/>
<var-decl name="abi_yk_task_device" type-id="b85f2b66" mangled-name="abi_yk_task_device" visibility="default" elf-symbol-id="abi_yk_task_device"/>
<var-decl name="abi_yk_task_emit" type-id="fefcf7c1" mangled-name="abi_yk_task_emit" visibility="default" elf-symbol-id="abi_yk_task_emit"/>
<var-decl name="abi_yk_task_emit_span" type-id="5e9cf67a" mangled-name="abi_yk_task_emit_span" visibility="default" elf-symbol-id="abi_yk_task_emit_span"/>
<var-decl name="abi_yk_task_end_stream" type-id="50502b1e" mangled-name="abi_yk_task_end_stream" visibility="default" elf-symbol-id="abi_yk_task_end_stream"/>
<var-decl name="abi_yk_task_event" type-id="433a5cda" mangled-name="abi_yk_task_event" visibility="default" elf-symbol-id="abi_yk_task_event"/>
<var-decl name="abi_yk_task_fetch" type-id="d645134d" mangled-name="abi_yk_task_fetch" visibility="default" elf-symbol-id="abi_yk_task_fetch"/>
<var-decl name="abi_yk_task_forward" type-id="367431d1" mangled-name="abi_yk_task_forward" visibility="default" elf-symbol-id="abi_yk_task_forward"/>
<var-decl name="abi_yk_task_index" type-id="d60e3217" mangled-name="abi_yk_task_index" visibility="default" elf-symbol-id="abi_yk_task_index"/>
<var-decl name="abi_yk_task_input" type-id="78c5d192" mangled-name="abi_yk_task_input" visibility="default" elf-symbol-id="abi_yk_task_input"/>
<var-decl name="abi_yk_task_input_data" type-id="7cbca61e" mangled-name="abi_yk_task_input_data" visibility="default" elf-symbol-id="abi_yk_task_input_data"/>
<var-decl name="abi_yk_task_input_port" type-id="5843793d" mangled-name="abi_yk_task_input_port" visibility="default" elf-symbol-id="abi_yk_task_input_port"/>
<var-decl name="abi_yk_task_local" type-id="4ecfe707" mangled-name="abi_yk_task_local" visibility="default" elf-symbol-id="abi_yk_task_local"/>
<var-decl name="abi_yk_task_next" type-id="e0ed7d63" mangled-name="abi_yk_task_next" visibility="default" elf-symbol-id="abi_yk_task_next"/>
<var-decl name="abi_yk_task_output" type-id="78c5d192" mangled-name="abi_yk_task_output" visibility="default" elf-symbol-id="abi_yk_task_output"/>
<var-decl name="abi_yk_task_routed" type-id="d60e3216" mangled-name="abi_yk_task_routed" visibility="default" elf-symbol-id="abi_yk_task_routed"/>
<var-decl name="abi_yk_task_scratch" type-id="4ecfe707" mangled-name="abi_yk_task_scratch" visibility="default" elf-symbol-id="abi_yk_task_scratch"/>
<var-decl name="abi_yk_task_scratch_bytes" type-id="54823cdb" mangled-name="abi_yk_task_scratch_bytes" visibility="default" elf-symbol-id="abi_yk_task_scratch_bytes"/>
<var-decl name="abi_yk_task_send_port" type-id="db29afa0" mangled-name="abi_yk_task_send_port" visibility="default" elf-symbol-id="abi_yk_task_send_port"/>
<var-decl name="abi_yk_task_side" type-id="78c5d192" mangled-name="abi_yk_task_side" visibility="default" elf-symbol-id="abi_yk_task_side"/>
<var-decl name="abi_yk_task_side_data" type-id="7cbca61e" mangled-name="abi_yk_task_side_data" visibility="default" elf-symbol-id="abi_yk_task_side_data"/>
<var-decl name="abi_yk_task_stream" type-id="e2414e74" mangled-name="abi_yk_task_stream" visibility="default" elf-symbol-id="abi_yk_task_stream"/>
<var-decl name="abi_yk_task_yield" type-id="8b89289c" mangled-name="abi_yk_task_yield" visibility="default" elf-symbol-id="abi_yk_task_yield"/>
<var-decl name="abi_yk_term" type-id="d05c035a" mangled-name="abi_yk_term" visibility="default" elf-symbol-id="abi_yk_term"/>
<var-decl name="abi_yk_text_range" type-id="5f2afb03" mangled-name="abi_yk_text_range" visibility="default" elf-symbol-id="abi_yk_text_range"/>
<var-decl name="abi_yk_variant" type-id="6037bd57" mangled-name="abi_yk_variant" visibility="default" elf-symbol-id="abi_yk_variant"/>
<var-decl name="abi_yk_version" type-id="e5f872ed" mangled-name="abi_yk_version" visibility="default" elf-symbol-id="abi_yk_version"/>
<function-type size-in-bits="64" id="b9c9a5c0"><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="0a76c370"><parameter type-id="c894953d"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="b076d014"><parameter type-id="fce502a9"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="b1e12c0c"><parameter type-id="340e7c6f"/><parameter type-id="916fd003"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="d2caaf2b"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="53ca7924"><parameter type-id="e9f4e15b"/><parameter type-id="95e97e5e"/><parameter type-id="a8702cec"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="bf070e9d"><parameter type-id="aaeff88a"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="99024cde"><parameter type-id="f2d6472f"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="4cd0e187"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="e900faa1"><parameter type-id="53f00841"/><parameter type-id="95e97e5e"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="88580521"><parameter type-id="d143a3e6"/><parameter type-id="c894953d"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="a4587c92"><parameter type-id="a4273c4f"/><parameter type-id="95e97e5e"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="55497850"><parameter type-id="25bd7452"/><parameter type-id="95e97e5e"/><parameter type-id="d62c8117"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="9ba8c6ce"><parameter type-id="1029c053"/><parameter type-id="459c8745"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="82f3a7ad"><parameter type-id="b9530b1c"/><parameter type-id="95e97e5e"/><parameter type-id="a9f33dc2"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="1441486b"><parameter type-id="b9530b1c"/><parameter type-id="b88227c9"/><return type-id="c894953d"/></function-type>
<function-type size-in-bits="64" id="c860d366"><parameter type-id="2c52410c"/><parameter type-id="eaa32e2f"/><return type-id="f66b869f"/></function-type>
<function-type size-in-bits="64" id="918a1c6a"><parameter type-id="98a02ea4"/><parameter type-id="2094b15b"/><return type-id="2e281835"/></function-type>
<function-type size-in-bits="64" id="8776285f"><parameter type-id="98a02ea4"/><parameter type-id="2094b15b"/><parameter type-id="95e97e5e"/><return type-id="2e281835"/></function-type>
<function-type size-in-bits="64" id="5de91c55"><parameter type-id="2094b15b"/><return type-id="2e281835"/></function-type>
<function-type size-in-bits="64" id="b85b7243"><parameter type-id="9da381c4"/><parameter type-id="95e97e5e"/><return type-id="27711cd5"/></function-type>
<function-type size-in-bits="64" id="c1a9e636"><parameter type-id="f59b4dfd"/><parameter type-id="b59d7dce"/><parameter type-id="b59d7dce"/><return type-id="f59b4dfd"/></function-type>
<function-type size-in-bits="64" id="403dbc71"><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="cf382034"><parameter type-id="fce502a9"/><parameter type-id="95e97e5e"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="2f65fc35"><parameter type-id="340e7c6f"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="65aace53"><parameter type-id="6cd4853e"/><parameter type-id="c4967c9a"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="cf04f871"><parameter type-id="f2d6472f"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="fe5207bc"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="9a8ddd18"><parameter type-id="9f53ecc2"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="6b4b1897"><parameter type-id="32b101cb"/><return type-id="80f4b756"/></function-type>
<function-type size-in-bits="64" id="e258e5ca"><parameter type-id="340e7c6f"/><return type-id="13956559"/></function-type>
<function-type size-in-bits="64" id="db494e9f"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><parameter type-id="78c01427"/><return type-id="13956559"/></function-type>
<function-type size-in-bits="64" id="c9892831"><parameter type-id="2c52410c"/><return type-id="7d091d67"/></function-type>
<function-type size-in-bits="64" id="3b6fcbd6"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><return type-id="cec1d386"/></function-type>
<function-type size-in-bits="64" id="7894a152"><parameter type-id="27af6111"/><return type-id="340e7c6f"/></function-type>
<function-type size-in-bits="64" id="2bac619b"><parameter type-id="6cd4853e"/><parameter type-id="95e97e5e"/><return type-id="4d613bea"/></function-type>
<function-type size-in-bits="64" id="bb61108c"><parameter type-id="65ab4151"/><return type-id="eb0db8a5"/></function-type>
<function-type size-in-bits="64" id="be5ae622"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><return type-id="afc25902"/></function-type>
<function-type size-in-bits="64" id="be12d46a"><parameter type-id="7a2e3e97"/><parameter type-id="9da381c4"/><return type-id="5d506524"/></function-type>
<function-type size-in-bits="64" id="1cc7b03b"><parameter type-id="65ab4151"/><parameter type-id="3bf576bf"/><return type-id="c61cfe00"/></function-type>
<function-type size-in-bits="64" id="d0fb04e3"><parameter type-id="27af6111"/><return type-id="98b6ad98"/></function-type>
<function-type size-in-bits="64" id="542881c2"><parameter type-id="95e97e5e"/><return type-id="f46e1ba2"/></function-type>
<function-type size-in-bits="64" id="92594f55"><parameter type-id="e9f4e15b"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="07db486a"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="633763ab"><parameter type-id="eaa32e2f"/><parameter type-id="dd673df6"/><parameter type-id="c4967c9a"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="22967b75"><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="c4967c9a"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="f0814222"><parameter type-id="25bd7452"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="96ee6f42"><parameter type-id="b9530b1c"/><return type-id="a0eb0f08"/></function-type>
<function-type size-in-bits="64" id="73884224"><parameter type-id="dd673df6"/><return type-id="c4967c9a"/></function-type>
<function-type size-in-bits="64" id="3f73e0a6"><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5b782662"><parameter type-id="13956559"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="80e678d2"><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="d2c8187d"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0ec9879f"><parameter type-id="80f4b756"/><parameter type-id="68763c74"/><parameter type-id="0d43741c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="bb3c4af4"><parameter type-id="80f4b756"/><parameter type-id="eecd6a58"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a890cb01"><parameter type-id="80f4b756"/><parameter type-id="92cb32b9"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="deb8a829"><parameter type-id="80f4b756"/><parameter type-id="693b6e6b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="4aa32307"><parameter type-id="80f4b756"/><parameter type-id="2e8ba269"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="35dbeadf"><parameter type-id="2034d879"/><parameter type-id="80f4b756"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="2e985ab8"><parameter type-id="bdff28c2"/><parameter type-id="cdc4116c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0a80f677"><parameter type-id="340e7c6f"/><parameter type-id="505bed1a"/><parameter type-id="9da381c4"/><parameter type-id="7408d286"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="2c89bb84"><parameter type-id="340e7c6f"/><parameter type-id="505bed1a"/><parameter type-id="9da381c4"/><parameter type-id="cb785ebf"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="23f72b1d"><parameter type-id="340e7c6f"/><parameter type-id="916fd003"/><parameter type-id="505bed1a"/><parameter type-id="9da381c4"/><parameter type-id="44c8373a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="68159159"><parameter type-id="8f9e66c8"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="8693b141"><parameter type-id="aaeff88a"/><parameter type-id="80f4b756"/><parameter type-id="d3cc324f"/><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="42d09e66"><parameter type-id="d272d7e9"/><parameter type-id="f590c6a1"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0be90456"><parameter type-id="6f243f70"/><parameter type-id="80f4b756"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="1f3619aa"><parameter type-id="662938c5"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="c5e5281e"><parameter type-id="1cc521b8"/><parameter type-id="80f4b756"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="73c1bff2"><parameter type-id="7a2e3e97"/><parameter type-id="4bae7aad"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0fc7c4fc"><parameter type-id="f2d6472f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="390a4904"><parameter type-id="38bd275c"/><parameter type-id="f3baa602"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5f8eec70"><parameter type-id="51a63312"/><parameter type-id="80f4b756"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="51763042"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><parameter type-id="80f4b756"/><parameter is-variadic="yes"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="91bbb643"><parameter type-id="dd673df6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="14558d6c"><parameter type-id="eaa32e2f"/><parameter type-id="0e9f3488"/><parameter type-id="0e9f3488"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="fe081916"><parameter type-id="eaa32e2f"/><parameter type-id="0e9f3488"/><parameter type-id="1029c053"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="278147c9"><parameter type-id="eaa32e2f"/><parameter type-id="80f4b756"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d2169f99"><parameter type-id="eaa32e2f"/><parameter type-id="80f4b756"/><parameter type-id="c894953d"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a8f311a8"><parameter type-id="eaa32e2f"/><parameter type-id="7d091d67"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="f7ac1358"><parameter type-id="eaa32e2f"/><parameter type-id="7d091d67"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="77460fd5"><parameter type-id="eaa32e2f"/><parameter type-id="96414e4a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a584f6bf"><parameter type-id="eaa32e2f"/><parameter type-id="7d17f318"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a3c537e7"><parameter type-id="eaa32e2f"/><parameter type-id="85a395ee"/><parameter type-id="bb1354e3"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="4bb77e4b"><parameter type-id="eaa32e2f"/><parameter type-id="650d6cfc"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="66339771"><parameter type-id="eaa32e2f"/><parameter type-id="650d6cfc"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="207f428c"><parameter type-id="eaa32e2f"/><parameter type-id="640c2799"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="2f5cbcb2"><parameter type-id="eaa32e2f"/><parameter type-id="6a186466"/><parameter type-id="143d6d7a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="b1c6394e"><parameter type-id="eaa32e2f"/><parameter type-id="1a59ab33"/><parameter type-id="0e610284"/><parameter type-id="143d6d7a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="135e9439"><parameter type-id="eaa32e2f"/><parameter type-id="0e634856"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="e2f7c430"><parameter type-id="eaa32e2f"/><parameter type-id="5741c525"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="89300ac7"><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="69a0c8fd"><parameter type-id="eaa32e2f"/><parameter type-id="95e97e5e"/><parameter type-id="a4c4ce53"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="cb0a2561"><parameter type-id="eaa32e2f"/><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="cb785ebf"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="09b3d948"><parameter type-id="eaa32e2f"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="9657df14"><parameter type-id="eaa32e2f"/><parameter type-id="82870752"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="e51d605c"><parameter type-id="eaa32e2f"/><parameter type-id="c639dc18"/><parameter type-id="0e610284"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3e143afd"><parameter type-id="eaa32e2f"/><parameter type-id="9388115a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="22082cb3"><parameter type-id="eaa32e2f"/><parameter type-id="9388115a"/><parameter type-id="9da381c4"/><parameter type-id="9da381c4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="61714ee8"><parameter type-id="eaa32e2f"/><parameter type-id="985b945d"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d230f412"><parameter type-id="eaa32e2f"/><parameter type-id="a4c4ce53"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="40d7bba7"><parameter type-id="eaa32e2f"/><parameter type-id="d44eb6b8"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5b5af09a"><parameter type-id="eaa32e2f"/><parameter type-id="7b61e613"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="8408264f"><parameter type-id="eaa32e2f"/><parameter type-id="7b61e613"/><parameter type-id="9da381c4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0f6f98ca"><parameter type-id="2094b15b"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3bca7fc6"><parameter type-id="53f00841"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="06becb0c"><parameter type-id="53f00841"/><parameter type-id="95e97e5e"/><parameter type-id="a0eb0f08"/><parameter type-id="89f7d4ed"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5490637f"><parameter type-id="53f00841"/><parameter type-id="95e97e5e"/><parameter type-id="9c313c2d"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a574d2b1"><parameter type-id="53f00841"/><parameter type-id="95e97e5e"/><parameter type-id="9c313c2d"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><parameter type-id="89f7d4ed"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="7018cfc5"><parameter type-id="53f00841"/><parameter type-id="95e97e5e"/><parameter type-id="9c313c2d"/><parameter type-id="2094b15b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a98dfece"><parameter type-id="53f00841"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><parameter type-id="89f7d4ed"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ae925957"><parameter type-id="d143a3e6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="b94f270b"><parameter type-id="a4273c4f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a8cf0be1"><parameter type-id="a4273c4f"/><parameter type-id="f60f88c5"/><parameter type-id="8ddd4071"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d8b98d99"><parameter type-id="a4273c4f"/><parameter type-id="32b101cb"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="eb059057"><parameter type-id="6e732438"/><parameter type-id="cb785ebf"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="b73e54d2"><parameter type-id="d276bb91"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="1e4c0a8e"><parameter type-id="143d6d7a"/><parameter type-id="9da381c4"/><parameter type-id="f59b4dfd"/><parameter type-id="f59b4dfd"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="78b833b7"><parameter type-id="143d6d7a"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="7f846e2b"><parameter type-id="25bd7452"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="377bb601"><parameter type-id="1ef9d39c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0f0fd493"><parameter type-id="1ef9d39c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="98a02ea4"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="51ff0434"><parameter type-id="1ef9d39c"/><parameter type-id="80f4b756"/><parameter type-id="3bf3432b"/><parameter type-id="9da381c4"/><parameter type-id="a702ac35"/><parameter type-id="eaa32e2f"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="4645e278"><parameter type-id="1ef9d39c"/><parameter type-id="80f4b756"/><parameter type-id="b65b88ff"/><parameter type-id="eaa32e2f"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5becd192"><parameter type-id="1ef9d39c"/><parameter type-id="340e7c6f"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="c3ca29c8"><parameter type-id="1ef9d39c"/><parameter type-id="9739f041"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="13fce832"><parameter type-id="1ef9d39c"/><parameter type-id="3b5ca6b1"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ef21c2f7"><parameter type-id="1ef9d39c"/><parameter type-id="cb785ebf"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="7253158a"><parameter type-id="1ef9d39c"/><parameter type-id="eaa32e2f"/><parameter type-id="3bf3432b"/><parameter type-id="9da381c4"/><parameter type-id="9da381c4"/><parameter type-id="a63c10b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a48381e2"><parameter type-id="82870751"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3c8013cc"><parameter type-id="82870751"/><parameter type-id="80f4b756"/><parameter type-id="80f4b756"/><parameter is-variadic="yes"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="80cb8483"><parameter type-id="82870751"/><parameter type-id="80f4b756"/><parameter type-id="340e7c6f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3d9c28a7"><parameter type-id="82870751"/><parameter type-id="80f4b756"/><parameter type-id="27af6111"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="e878c9ce"><parameter type-id="82870751"/><parameter type-id="80f4b756"/><parameter type-id="d3cc324f"/><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="bccf95c9"><parameter type-id="82870751"/><parameter type-id="80f4b756"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="37525596"><parameter type-id="82870751"/><parameter type-id="311c0b13"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="03766c49"><parameter type-id="82870751"/><parameter type-id="9da381c4"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="e3e4756e"><parameter type-id="c639dc18"/><parameter type-id="f59b4dfd"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="148299a6"><parameter type-id="c639dc18"/><parameter type-id="9da381c4"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="26fa02f9"><parameter type-id="9388115a"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="45ce5353"><parameter type-id="985b945d"/><parameter type-id="90a52a82"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ae2897e2"><parameter type-id="985b945d"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0ad594e9"><parameter type-id="8a506dc1"/><parameter type-id="7d091d67"/><parameter type-id="4fa93ce4"/><parameter type-id="bb1354e3"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="71f78b1c"><parameter type-id="8a506dc1"/><parameter type-id="7d091d67"/><parameter type-id="eaa32e2f"/><parameter type-id="bb1354e3"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="22835f94"><parameter type-id="8a506dc1"/><parameter type-id="7d091d67"/><parameter type-id="bb1354e3"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="142e7fdb"><parameter type-id="8a506dc1"/><parameter type-id="b59d7dce"/><parameter type-id="80f4b756"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="593b28c0"><parameter type-id="77b67618"/><parameter type-id="09df9000"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d8e10faa"><parameter type-id="77b67618"/><parameter type-id="9da381c4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="c1c786e1"><parameter type-id="77b67618"/><parameter type-id="95e97e5e"/><parameter type-id="5a0b4bba"/><parameter type-id="77b67618"/><parameter type-id="95e97e5e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3828c518"><parameter type-id="77b67618"/><parameter type-id="95e97e5e"/><parameter type-id="2094b15b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5a947657"><parameter type-id="77b67618"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="755151ee"><parameter type-id="7fbebcde"/><parameter type-id="b9530b1c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="20c3928c"><parameter type-id="1029c053"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="52481817"><parameter type-id="b9530b1c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="d72e0c2e"/><parameter type-id="f141c856"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ca0b252f"><parameter type-id="b9530b1c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="536d1b9c"/><parameter type-id="28c2cb32"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="3adac886"><parameter type-id="b9530b1c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="547c1124"/><parameter type-id="2e8ba269"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5da0f6b6"><parameter type-id="b9530b1c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="57e24bfa"/><parameter type-id="d8e6b335"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="61dae1f3"><parameter type-id="b9530b1c"/><parameter type-id="13956559"/><parameter type-id="b59d7dce"/><parameter type-id="57e24bfa"/><parameter type-id="67ced9d6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="826e6ff6"><parameter type-id="b9530b1c"/><parameter type-id="4b05220e"/><parameter type-id="62328e58"/><parameter type-id="eecd6a58"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="f2f72f97"><parameter type-id="b9530b1c"/><parameter type-id="2034d879"/><parameter type-id="4b05220e"/><parameter type-id="1ffbc4a1"/><parameter type-id="26c26960"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="f24c816d"><parameter type-id="b9530b1c"/><parameter type-id="1135b9b0"/><parameter type-id="397ada24"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0e10bd83"><parameter type-id="b9530b1c"/><parameter type-id="b5874d9f"/><parameter type-id="9da381c4"/><parameter type-id="67ced9d6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ec3da318"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="c894953d"/><parameter type-id="2794a7bb"/><parameter type-id="3cb41146"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="05ff177e"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="c894953d"/><parameter type-id="67ced9d6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="2fd0c570"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="340e7c6f"/><parameter type-id="403bf0cb"/><parameter type-id="3cb41146"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d0ec682c"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="340e7c6f"/><parameter type-id="403bf0cb"/><parameter type-id="26c26960"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="bd6c8e36"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="8f9e66c8"/><parameter type-id="07f349e7"/><parameter type-id="2a4ee5f1"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ddfab240"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="d0c3e5bd"/><parameter type-id="3cb41146"/><parameter type-id="92cb32b9"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0738ee79"><parameter type-id="b9530b1c"/><parameter type-id="340e7c6f"/><parameter type-id="2dbce1b5"/><parameter type-id="693b6e6b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0e47de03"><parameter type-id="b9530b1c"/><parameter type-id="3dc6bce2"/><parameter type-id="cd5ca304"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d8fb125d"><parameter type-id="b9530b1c"/><parameter type-id="35a4fc5c"/><parameter type-id="e13e58e8"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="e07fb61e"><parameter type-id="b9530b1c"/><parameter type-id="6f243f70"/><parameter type-id="340e7c6f"/><parameter type-id="3cb41146"/><parameter type-id="7408d286"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="47b71628"><parameter type-id="b9530b1c"/><parameter type-id="6f243f70"/><parameter type-id="340e7c6f"/><parameter type-id="3bf3432b"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="72215bf7"><parameter type-id="b9530b1c"/><parameter type-id="ffd63c1f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="82cdd53d"><parameter type-id="b9530b1c"/><parameter type-id="ccb685e7"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="9a531b11"><parameter type-id="b9530b1c"/><parameter type-id="1cc521b8"/><parameter type-id="340e7c6f"/><parameter type-id="26c26960"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="d3f913db"><parameter type-id="b9530b1c"/><parameter type-id="51a63312"/><parameter type-id="80f4b756"/><parameter type-id="f97f09d2"/><parameter type-id="3bb180b6"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="54fbbe10"><parameter type-id="b9530b1c"/><parameter type-id="27af6111"/><parameter type-id="2794a7bb"/><parameter type-id="3cb41146"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="a4f35842"><parameter type-id="b9530b1c"/><parameter type-id="475d965a"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="bf5827d4"><parameter type-id="b9530b1c"/><parameter type-id="eaa32e2f"/><parameter type-id="3bf3432b"/><parameter type-id="9da381c4"/><parameter type-id="9da381c4"/><parameter type-id="28c2cb32"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="ff369350"><parameter type-id="b9530b1c"/><parameter type-id="6aa7588e"/><parameter type-id="9da381c4"/><parameter type-id="28c2cb32"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="28f8cdac"><parameter type-id="b9530b1c"/><parameter type-id="79484782"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="dcb04d80"><parameter type-id="a4c4ce53"/><parameter type-id="eaa32e2f"/><parameter type-id="b59d7dce"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="29b2d2fa"><parameter type-id="a4c4ce53"/><parameter type-id="2094b15b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="5f23dd49"><parameter type-id="655924ea"/><parameter type-id="95e97e5e"/><parameter type-id="9da381c4"/><parameter type-id="13956559"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="4c4d4378"><parameter type-id="655924ea"/><parameter type-id="49e169a4"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="c5dea08d"><parameter type-id="0e610284"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="595ebb0d"><parameter type-id="0e610284"/><parameter type-id="2e281835"/><parameter type-id="a56fe08c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="f92b77bb"><parameter type-id="0e610284"/><parameter type-id="f59b4dfd"/><parameter type-id="f59b4dfd"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="8a09a620"><parameter type-id="0e610284"/><parameter type-id="f59b4dfd"/><parameter type-id="8f92235e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="6bb2df48"><parameter type-id="0e610284"/><parameter type-id="f59b4dfd"/><parameter type-id="eaa32e2f"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="4c442429"><parameter type-id="0e610284"/><parameter type-id="bc59ee3d"/><parameter type-id="95e97e5e"/><parameter type-id="a56fe08c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="37768299"><parameter type-id="0e610284"/><parameter type-id="3bf576bf"/><parameter type-id="80f4b756"/><parameter type-id="27711cd5"/><parameter type-id="73af9720"/><parameter type-id="95e97e5e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="b07ca616"><parameter type-id="0e610284"/><parameter type-id="e1382a43"/><parameter type-id="eaa32e2f"/><parameter type-id="abe6da05"/><parameter type-id="95e97e5e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="b2f9e2ee"><parameter type-id="0e610284"/><parameter type-id="95e97e5e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="2e305448"><parameter type-id="0e610284"/><parameter type-id="b59d7dce"/><parameter type-id="a56fe08c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="0b9bf441"><parameter type-id="7b61e613"/><parameter type-id="95e97e5e"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="fa6c8305"><parameter type-id="7b61e613"/><parameter type-id="95e97e5e"/><parameter type-id="7d091d67"/><parameter type-id="63e171df"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="217a1c50"><parameter type-id="7b61e613"/><parameter type-id="95e97e5e"/><parameter type-id="7d091d67"/><parameter type-id="a56fe08c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="07580605"><parameter type-id="7b61e613"/><parameter type-id="95e97e5e"/><parameter type-id="2094b15b"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="37f1e88e"><parameter type-id="7b61e613"/><parameter type-id="95e97e5e"/><parameter type-id="a56fe08c"/><return type-id="32b101cb"/></function-type>
<function-type size-in-bits="64" id="32a09a7b"><parameter type-id="fce502a9"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="a6cd9404"><parameter type-id="fce502a9"/><parameter type-id="95e97e5e"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="9d7080e5"><parameter type-id="340e7c6f"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="481af2a3"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><parameter type-id="7292109c"/><parameter type-id="cb785ebf"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="54f5c552"><parameter type-id="aaeff88a"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="ff278a47"><parameter type-id="aaeff88a"/><parameter type-id="80f4b756"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="8dbc23f0"><parameter type-id="1cc521b8"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="5ff6c539"><parameter type-id="e0452a51"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="0d1b2c90"><parameter type-id="3db1aeac"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="50663ae1"><parameter type-id="f2d6472f"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="c6caf28d"><parameter type-id="27af6111"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="6cf640cc"><parameter type-id="b5458f8b"/><parameter type-id="80f4b756"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="ede4ae44"><parameter type-id="b5458f8b"/><parameter type-id="95e97e5e"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="178f36bd"><parameter type-id="65ab4151"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="83704ef4"><parameter type-id="dd673df6"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="83704ef5"><parameter type-id="dd673df6"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="f4ccd6d1"><parameter type-id="dd673df6"/><parameter type-id="95e97e5e"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="f230bcfe"><parameter type-id="eaa32e2f"/><parameter type-id="0e9f3488"/><parameter type-id="95e97e5e"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="5de41f8f"><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="7292109c"/><parameter type-id="cb785ebf"/><return type-id="95e97e5e"/></function-type>
<function-type size-in-bits="64" id="b6d9f152"><parameter type-id="b9530b1c"/><parameter type-id="b59d7dce"/><return type-id="9da381c4"/></function-type>
<function-type size-in-bits="64" id="94a8b30d"><parameter type-id="e87af6a8"/><return type-id="b59d7dce"/></function-type>
<function-type size-in-bits="64" id="bdb2a124"><parameter type-id="b5458f8b"/><return type-id="9c313c2d"/></function-type>
<function-type size-in-bits="64" id="6f2d0472"><parameter type-id="65ab4151"/><return type-id="b59d7dce"/></function-type>
<function-type size-in-bits="64" id="33c7dd67"><parameter type-id="dd673df6"/><return type-id="9c313c2d"/></function-type>
<function-type size-in-bits="64" id="32efe300"><parameter type-id="b59d7dce"/><return type-id="b59d7dce"/></function-type>
<function-type size-in-bits="64" id="2ea97d28"><parameter type-id="eaa32e2f"/><return type-id="9c313c2d"/></function-type>
<function-type size-in-bits="64" id="62c655e2"><parameter type-id="8a506dc1"/><return type-id="b59d7dce"/></function-type>
<function-type size-in-bits="64" id="b77bdc37"><parameter type-id="80f4b756"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="4998c419"><parameter type-id="80f4b756"/><parameter is-variadic="yes"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="fb4e28f4"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><parameter type-id="9da381c4"/><parameter type-id="26a90f95"/><parameter type-id="b59d7dce"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="9f084cca"><parameter type-id="7a2e3e97"/><parameter type-id="822cd80b"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="c55c284b"><parameter type-id="9c313c2d"/><parameter type-id="cf536864"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="c5c76c9c"><parameter type-id="eaa32e2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="cfa37108"><parameter type-id="eaa32e2f"/><parameter type-id="7d091d67"/><parameter type-id="eaa32e2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="5d331927"><parameter type-id="eaa32e2f"/><parameter type-id="c47118c0"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="4bb8678a"><parameter type-id="eaa32e2f"/><parameter type-id="6d1fe463"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="bec2ea4f"><parameter type-id="eaa32e2f"/><parameter type-id="650d6cfc"/><parameter type-id="eaa32e2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="cdee2798"><parameter type-id="eaa32e2f"/><parameter type-id="0a5d46e5"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="2931fa57"><parameter type-id="eaa32e2f"/><parameter type-id="6d2d9828"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="339ad385"><parameter type-id="eaa32e2f"/><parameter type-id="dd673df6"/><parameter type-id="8eeb35af"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="167afb26"><parameter type-id="eaa32e2f"/><parameter type-id="08318d2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="56a76241"><parameter type-id="eaa32e2f"/><parameter type-id="0c53ad35"/><parameter type-id="80f4b756"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="a69dc363"><parameter type-id="eaa32e2f"/><parameter type-id="32b101cb"/><parameter type-id="80f4b756"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="aa21e8bc"><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="93d8ca7c"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="924adf74"><parameter type-id="eaa32e2f"/><parameter type-id="9da381c4"/><parameter type-id="d05c035a"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="d3554da0"><parameter type-id="eaa32e2f"/><parameter type-id="eaa32e2f"/><parameter type-id="eaa32e2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="4d59a8fb"><parameter type-id="2c3ec362"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="23025ca0"><parameter type-id="2094b15b"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="086fd166"><parameter type-id="53f00841"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="d5ed5377"><parameter type-id="d143a3e6"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="8c61f8b4"><parameter type-id="d143a3e6"/><parameter type-id="a0eb0f08"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="0eb853b6"><parameter type-id="d143a3e6"/><parameter type-id="90d58e42"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="392b32c1"><parameter type-id="6e732438"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="a432d775"><parameter type-id="98624f6c"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="422ea302"><parameter type-id="491214e1"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="f6c0aa1f"><parameter type-id="1cd3c346"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="88d991a1"><parameter type-id="1ef9d39c"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="36b56302"><parameter type-id="82870751"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="df3c5d32"><parameter type-id="103cda29"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="f84c6924"><parameter type-id="9388115a"/><parameter type-id="a0eb0f08"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="f7957860"><parameter type-id="8a506dc1"/><parameter type-id="eaa32e2f"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="8c3b9cf2"><parameter type-id="89f7d4ed"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="554e0160"><parameter type-id="f08446e3"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="2341bb57"><parameter type-id="7fbebcde"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="7fe219b1"><parameter type-id="b9530b1c"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="74b35121"><parameter type-id="b9530b1c"/><parameter type-id="c894953d"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="e29b7c4a"><parameter type-id="b9530b1c"/><parameter type-id="6d2d9828"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="a6cfd2ec"><parameter type-id="b9530b1c"/><parameter type-id="0c53ad35"/><parameter type-id="80f4b756"/><parameter is-variadic="yes"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="12d86fc0"><parameter type-id="b9530b1c"/><parameter type-id="2c847b0c"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="e09d4345"><parameter type-id="67914618"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="13c19b06"><parameter type-id="faab39b9"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="7b1ab31d"><parameter type-id="d882bcb8"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="b0e2f60e"><parameter type-id="0e610284"/><parameter type-id="95e97e5e"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="8ad78744"><parameter type-id="7b61e613"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="1290beba"><parameter type-id="7b61e613"/><parameter type-id="9c313c2d"/><return type-id="48b5725f"/></function-type>
<function-type size-in-bits="64" id="ac18ed2b"><parameter type-id="dd673df6"/><return type-id="eaa32e2f"/></function-type>
<function-type size-in-bits="64" id="d10ce774"><parameter type-id="dd673df6"/><parameter type-id="95e97e5e"/><return type-id="eaa32e2f"/></function-type>
<function-type size-in-bits="64" id="f6f3f3a1"><parameter type-id="340e7c6f"/><parameter type-id="9da381c4"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="eea70817"><parameter type-id="e0452a51"/><parameter type-id="95e97e5e"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="c491a92b"><parameter type-id="27af6111"/><parameter type-id="9da381c4"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="47a3f460"><parameter type-id="dd673df6"/><parameter type-id="95e97e5e"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="bc203b2c"><parameter type-id="2094b15b"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="3eb338e8"><parameter type-id="a4c4ce53"/><return type-id="2094b15b"/></function-type>
<function-type size-in-bits="64" id="8a25e1a9"><parameter type-id="168a71a3"/><return type-id="a4273c4e"/></function-type>
<function-type size-in-bits="64" id="dd78d959"><parameter type-id="f2d6472f"/><return type-id="a4273c4e"/></function-type>
<function-type size-in-bits="64" id="38e98e14"><return type-id="82870751"/></function-type>
<function-type size-in-bits="64" id="f4c73d2d"><parameter type-id="d143a3e6"/><return type-id="82870751"/></function-type>
<function-type size-in-bits="64" id="c59e4518"><parameter type-id="82870751"/><return type-id="82870751"/></function-type>
<function-type size-in-bits="64" id="99192687"><parameter type-id="b9530b1c"/><return type-id="8a506dc1"/></function-type>
<function-type size-in-bits="64" id="83873343"><parameter type-id="168a71a3"/><return type-id="b9530b1c"/></function-type>
<function-type size-in-bits="64" id="cac2816a"><parameter type-id="dd673df6"/><return type-id="0e610284"/></function-type>
<function-type size-in-bits="64" id="16fda36f"><parameter type-id="dd673df6"/><return type-id="7b61e613"/></function-type></abi-instr></abi-corpus>

package walsim.postgres;

/**
 * The SQL with which the driver and exported scripts operate real servers. Each text is a format
 * string whose only conversions are {@code %s} and {@code %%}, so that the shell's printf accepts
 * it too. The names of conditions, which need a {@code select} or a {@code where}, start with
 * {@code IS} or {@code HAS}.
 */
public enum DriverSql {
  /**
   * Keeps one database, to make copies and base backups fast. A catalog scan prunes a page that has
   * dead rows and less than a tenth free, which causes a recovery conflict. So the vacuum removes
   * the dead rows, and the fillfactor keeps new rows out of such pages. Each line is a statement.
   */
  PREPARE_TEMPLATE(
      """
      update pg_database set datistemplate = false
      drop database template0
      drop database template1
      update pg_class set reloptions = '{fillfactor=90}' where oid < 10000 and relkind = 'r' and not relisshared
      vacuum freeze
      """),

  START_BACKUP("select pg_backup_start('', true)"),
  STOP_BACKUP("select labelfile from pg_backup_stop(false)"),
  START_BACKUP_14("select pg_start_backup('', true, false)"),
  STOP_BACKUP_14("select labelfile from pg_stop_backup(false, false)"),

  /** Logs a standby snapshot, and then waits for the transactions in it. */
  CREATE_AND_DROP_SLOT(
      """
      select pg_drop_replication_slot(slot_name)
      from pg_create_logical_replication_slot('s' || pg_backend_pid(), 'pgoutput')
      """),

  /** An insert LSN at the start of a page is past the header: 24 bytes, or 40 in a new segment. */
  HAS_UNFLUSHED_WAL(
      """
      pg_wal_lsn_diff(pg_current_wal_insert_lsn(), pg_current_wal_flush_lsn())
        > case when pg_current_wal_flush_lsn()::text ~ '00000$' then 40.0
               when pg_current_wal_flush_lsn()::text ~ '[/02468ACE]000$' then 24.0 else 0.0 end
      """),

  /** Only the commit of a transaction that has an xid and wrote WAL flushes on demand. */
  FLUSH_WAL(
      "select case when %s then pg_logical_emit_message(true, 'walsim', '') end"
          .formatted(HAS_UNFLUSHED_WAL.formatString)),

  /**
   * If WAL is unflushed, writes a message that takes no xid, and selects its LSN and the PID of the
   * WAL writer, which flushes it when it is woken.
   */
  REQUEST_FLUSH(
      """
      select pg_logical_emit_message(false, 'walsim', ''::text), pid
      from pg_stat_get_activity(null) where backend_type = 'walwriter' and %s
      """
          .formatted(HAS_UNFLUSHED_WAL.formatString)),

  /**
   * Selects the end of the WAL that a node can send, its replay LSN, whether it asked the WAL
   * writer for a flush, and whether it sends feedback. The request is a message outside a
   * transaction, which takes no xid.
   */
  WAL_POSITIONS(
      """
      select case when r then greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())
                  else pg_current_wal_flush_lsn() end,
             case when r then pg_last_wal_replay_lsn() else 'FFFFFFFF/0' end,
             case when r then false
                  when %s then pg_logical_emit_message(false, 'walsim', ''::text) is not null
                  else false end,
             r and current_setting('hot_standby_feedback') = 'on'
      from pg_is_in_recovery() r
      """
          .formatted(HAS_UNFLUSHED_WAL.formatString)),

  /**
   * Writes a message if a commit waits for a standby, and selects a row in that case. A WAL sender
   * releases commits only when it gets a reply, which an idle standby sends once a second.
   */
  REQUEST_REPLIES(
      """
      select pg_logical_emit_message(false, 'walsim', ''::text)
      where exists (select from pg_stat_get_activity(null) where wait_event = 'SyncRep')
      """),

  /**
   * Selects values that change when a session or a slot makes progress, and last whether the node
   * streams. A backend that waits for its client to read changes them on each call. The periodic
   * queries of a slot sync worker do not.
   */
  ACTIVITY(
      """
      select array(select (query_start, state, backend_xmin,
                           case when wait_event = 'ClientWrite' then clock_timestamp() end)
                   from pg_stat_get_activity(null) where pid <> pg_backend_pid()
                     and query not like 'SELECT slot_name, plugin%%' and query not like 'SELECT pg_is_in_recovery(), count%%'
                     and (backend_type = 'client backend' or backend_type = 'walsender' and backend_xmin is not null)),
             array(select (xmin, catalog_xmin, confirmed_flush_lsn) from pg_get_replication_slots()),
             (select status = 'streaming' from pg_stat_get_wal_receiver())
      """),

  /**
   * Selects the states of the subscribed tables, and last whether an enabled subscription has a
   * worker that has yet to start, to copy or to get a lock.
   */
  SUBSCRIPTION_ACTIVITY(
      """
      select array(select srsubstate from pg_subscription_rel), array(select pid from pg_stat_get_subscription(null)),
             exists (select from pg_subscription s where subenabled and (
               to_jsonb(s) ->> 'subtwophasestate' = 'p'
               or s.oid in (select srsubid from pg_subscription_rel where srsubstate <> 'r')
               or not exists (select from pg_stat_get_subscription(s.oid) w, pg_stat_get_activity(w.pid) a
                              where w.received_lsn is not null and a.wait_event_type = 'Activity')))
      """),

  /** Selects the end of the WAL that a node can send to its standbys. */
  SENDABLE_LSN(
      """
      select case when pg_is_in_recovery()
                  then greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn())
                  else pg_current_wal_flush_lsn() end
      """),

  /**
   * Selects the xmin that a standby sends as feedback, which is the oldest one including this
   * query's, and then the older of that and its catalog xmin.
   */
  OLDEST_XMIN(
      """
      with slots as (select * from pg_replication_slots s
                     where to_jsonb(s) ->> 'conflicting' is distinct from 'true'),
           xmins(x) as (select backend_xmin from pg_stat_activity union all select xmin from slots)
      select (select x from xmins where x is not null order by age(x) desc limit 1),
             (select x from (table xmins union all select catalog_xmin from slots) all_xmins
              where x is not null order by age(x) desc limit 1)
      """),

  /**
   * Takes the values of {@link #OLDEST_XMIN}. A slot stores both. Without one, the WAL sender has
   * only the older.
   */
  HAS_FEEDBACK(
      "(pid in (select active_pid from pg_replication_slots where xmin = '%s') or backend_xmin = '%s')"),

  /** Takes a standby's application_name, and a condition on its row of pg_stat_replication. */
  HAS_SENDER("exists (select from pg_stat_replication where application_name = '%s' and %s)"),

  /** Terminates the processes with the given application_name, and is true if there was none. */
  HAS_TERMINATED_SENDERS(
      "count(pg_terminate_backend(pid)) = 0 from pg_stat_activity where application_name = '%s'"),

  /**
   * Takes the source's timeline. Before version 16, pg_rewind reads that from the last checkpoint.
   * A rewound node is consistent at the source's insert LSN, so a flushed record must end there.
   */
  IS_READY_FOR_REWIND(
      """
      timeline_id = %s and case when pg_is_in_recovery() then true
                                else pg_current_wal_insert_lsn() = pg_current_wal_flush_lsn() end
      from pg_control_checkpoint()
      """),

  /** Takes a checkpoint's LSN, and is true if that is replayed and not yet the restartpoint. */
  HAS_NEW_CHECKPOINT(
      """
      checkpoint_lsn < lsn and lsn < pg_last_wal_replay_lsn()
      from pg_control_checkpoint(), cast('%s' as pg_lsn) lsn
      """),

  /** Takes an LSN. */
  HAS_RESTORED_PAST("current_setting('restore_command') <> '' and pg_last_wal_replay_lsn() > '%s'"),

  HAS_ARCHIVER(
      """
      current_setting('archive_command') <> ''
        and exists (select from pg_stat_activity where backend_type = 'archiver')
      """),

  /** Selects the replay LSN if the startup process waits for WAL that no source has. */
  IDLE_REPLAY_LSN(
      """
      select pg_last_wal_replay_lsn() from pg_stat_activity
      where backend_type = 'startup' and wait_event = 'RecoveryRetrieveRetryInterval'
      """),

  RESUME_REPLAY("select pg_wal_replay_resume() where pg_is_wal_replay_paused()"),
  /** Takes the prefix of the GIDs to omit. */
  PREPARED_GIDS("select gid from pg_prepared_xacts where not starts_with(gid, '%s')"),
  TERMINATE_SYNCHRONOUS_COMMITS(
      "select pg_terminate_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'"),
  /** Takes the slot's name as a literal. */
  IS_SLOT_UNUSABLE(
      "count(*) = 0 from pg_replication_slots where slot_name = %s and wal_status is distinct from 'lost'"),
  /** Takes the publisher's port. */
  HAS_NO_SUBSCRIPTION(
      "count(*) = 0 from pg_subscription where strpos(subconninfo, ' port=%s ') > 0"),
  DISABLED_SUBSCRIPTIONS("select subname from pg_subscription where not subenabled"),
  /** Takes the subscription's name. It does not wait for a session that is altering it. */
  ENABLE_SUBSCRIPTION("set local lock_timeout = 1; alter subscription %s enable"),
  ENABLED_SUBSCRIPTIONS(
      "select subname, subconninfo from pg_subscription where subenabled and not pg_is_in_recovery() order by 1"),

  /** Takes the subscription's name as a literal. */
  IS_SUBSCRIPTION_READY(
      """
      count(*) filter (where srsubstate <> 'r' or to_jsonb(s) ->> 'subtwophasestate' = 'p') = 0
      from pg_subscription s join pg_subscription_rel on srsubid = s.oid where subname = %s
      """),

  /** Takes an LSN, and the slot's name as a literal. */
  HAS_SLOT_CONFIRMED(
      "active and confirmed_flush_lsn >= '%s' from pg_replication_slots where slot_name = %s"),

  /** Selects the list of all publications, as pgoutput's option publication_names. */
  ALL_PUBLICATIONS("select string_agg(quote_ident(pubname), ',') from pg_publication"),

  /** Takes the slot's name and the list of publications, as literals. */
  SLOT_CHANGES(
      """
      select data from pg_logical_slot_get_binary_changes(
        %s, null, null, 'proto_version', '2', 'publication_names', %s)
      """),

  /**
   * Selects the wait event of the process that matches the given condition. For locks and pins, it
   * selects the event type, because event names vary. Version 19 has no type for pins alone.
   */
  WAIT_EVENT(
      """
      select case when wait_event_type in ('Lock', 'BufferPin', 'InjectionPoint') then wait_event_type
                  when wait_event = 'BufferCleanup' then 'BufferPin'
                  else wait_event end
      from pg_stat_activity where %s
      """),

  /** Takes a condition on pg_stat_activity. */
  LOCK_WAITERS("select pid from pg_stat_activity where wait_event_type = 'Lock' and %s"),

  /**
   * Takes a PID, and selects one row for each of its blockers that is not active. A prepared
   * transaction has PID 0.
   */
  INACTIVE_BLOCKERS(
      """
      select mode, locktype, coalesce(relation::regclass::text, ''),
             case when blocker = 0 then 'a prepared transaction'
                  when backend_type = 'startup' then 'startup'
                  else application_name end
      from pg_locks l
        cross join unnest(pg_blocking_pids(l.pid)) blocker
        left join pg_stat_activity a on a.pid = blocker
      where l.pid = %s and not granted
        and (blocker = 0 or backend_type = 'startup' or state like 'idle%%'
             or wait_event_type in ('Lock', 'InjectionPoint')
             or wait_event in ('PgSleep', 'SyncRep', 'BufferPin', 'BufferCleanup'))
      order by 4
      """),

  /**
   * Selects the names of the sessions that match the given condition, and are idle in a
   * transaction, waiting for a lock, or in pg_sleep.
   */
  INACTIVE_SESSIONS(
      """
      select string_agg(application_name, ', ' order by application_name)
      from pg_stat_activity
      where backend_type = 'client backend' and application_name <> current_setting('application_name')
        and (state like 'idle in%%' or wait_event_type = 'Lock' or wait_event = 'PgSleep') and %s
      """),

  /** Matches the holders of a lock that the startup process awaits; pg_blocking_pids omits it. */
  IS_BLOCKING_STARTUP(
      """
      pid in (select held.pid from pg_locks held join pg_locks requested using (relation)
              where held.granted and not requested.granted
                and requested.pid in (select pid from pg_stat_activity where backend_type = 'startup'))
      """),

  IS_APPLY_WORKER("pid in (select pid from pg_stat_subscription where relid is null)"),
  IS_SUBSCRIPTION_WORKER("pid in (select pid from pg_stat_subscription)"),
  IS_REPLAY_PAUSED("pg_is_in_recovery() and pg_is_wal_replay_paused()"),

  /** Takes the PID of a backend that waits for a standby. Only a commit waits for replay. */
  IS_REMOTE_APPLY(
      """
      reset_val = 'remote_apply' and query !~* '^[[:space:]]*(prepare|rollback)'
      from pg_settings, pg_stat_activity where name = 'synchronous_commit' and pid = %s
      """),

  /** Takes a condition on pg_replication_slots. */
  IS_CREATING_STANDBY_SLOT(
      """
      pg_is_in_recovery() and exists (select from pg_replication_slots
        where %s and slot_type = 'logical' and confirmed_flush_lsn is null)
      """),

  HAS_ACTIVE_LOGICAL_SLOT(
      "exists (select from pg_replication_slots where active and slot_type = 'logical')"),
  HAS_INACTIVE_PHYSICAL_SLOT(
      "exists (select from pg_replication_slots where slot_type = 'physical' and not active)"),

  /** This and the following take the name of an injection point. */
  ATTACH_POINT("select injection_points_attach('%s', 'wait')"),
  ATTACH_LOCAL_POINT("select injection_points_set_local(), injection_points_attach('%s', 'wait')"),
  DETACH_POINT(
      "select injection_points_detach(point_name) from injection_points_list() where point_name = '%s'"),
  WAKE_UP_POINT(
      "select injection_points_wakeup(wait_event) from pg_stat_activity where wait_event = '%s'");

  private final String formatString;

  DriverSql(String formatString) {
    this.formatString = formatString.strip();
  }

  public String getFormatString() {
    return formatString;
  }

  String format(Object... arguments) {
    return formatString.formatted(arguments);
  }
}

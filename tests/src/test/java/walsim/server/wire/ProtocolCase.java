package walsim.server.wire;

import java.util.function.UnaryOperator;

/** Message sequences for a session in which {@link #SET_UP} has run. Each tests one rule. */
enum ProtocolCase {
  EMPTY_QUERIES(script -> script.addQuery("").addQuery(" ; -- comment").addStatement("").addSync()),
  SEVERAL_STATEMENTS(script -> script.addQuery("select 1 as a; select * from items order by id;")),
  ERROR_ROLLS_BACK_A_QUERY_STRING(script ->
      script
          .addQuery("insert into items values (7); select 1 / 0; insert into items values (8)")
          .addQuery("insert into items values (9); selec 1")),
  TRANSACTION_STATUS(script ->
      script
          .addQuery("commit")
          .addQuery("begin")
          .addQuery("begin")
          .addQuery("select nothing from items")
          .addQuery("select 1")
          .addParse("", "select 1")
          .addSync()
          .addQuery("commit")),
  PARAMETER_TYPES_ARE_INFERRED(script ->
      script
          .addParse("s", "select label, $2 as other from items where id = $1 and price > $3")
          .addDescribe('S', "s")
          .addParse("t", "update items set label = $1 where id = $2", 0, 20)
          .addDescribe('S', "t")
          .addSync()),
  NAMED_STATEMENT_IS_REUSED(script ->
      script
          .addParse("s", "insert into items (id, label) values ($1, $2) returning id, label")
          .addBind("", "s", "4", "é")
          .addExecute("", 0)
          .addSync()
          .addBind("", "s", "5", null)
          .addExecute("", 0)
          .addSync()
          .addParse("s", "select 1")
          .addSync()
          .addMessage('C', 'S', "s")
          .addMessage('C', 'S', "s")
          .addBind("", "s")
          .addSync()),
  ROW_LIMIT_SUSPENDS_A_PORTAL(script ->
      script
          .addQuery("begin")
          .addParse("", "select id from items order by id")
          .addBind("p", "")
          .addBind("q", "")
          .addExecute("p", 2)
          .addExecute("q", 3)
          .addSync()
          .addExecute("p", 2)
          .addExecute("p", 2)
          .addExecute("q", 3)
          .addSync()
          .addQuery("commit")
          .addExecute("p", 1)
          .addSync()),
  ROW_LIMIT_OF_RETURNING(script ->
      script
          .addParse("", "delete from items returning id")
          .addBind("", "")
          .addExecute("", 1)
          .addSync()),
  SYNC_DROPS_PORTALS(script ->
      script.addParse("", "select 1").addBind("p", "").addSync().addExecute("p", 0).addSync()),
  DUPLICATE_AND_CLOSED_PORTALS(script ->
      script
          .addParse("", "select 1")
          .addBind("p", "")
          .addMessage('C', 'P', "p")
          .addBind("p", "")
          .addBind("p", "")
          .addSync()
          .addDescribe('P', "p")
          .addSync()),
  CURSOR_IS_A_PORTAL(script ->
      script
          .addQuery("begin; declare c cursor for select id from items order by id")
          .addDescribe('P', "c")
          .addExecute("c", 1)
          .addSync()
          .addQuery("fetch 1 from c; commit")),
  QUERY_DROPS_THE_UNNAMED_STATEMENT(script ->
      script.addParse("", "select 1").addSync().addQuery("select 2").addBind("", "").addSync()),
  PARSE_REFUSES_SEVERAL_STATEMENTS(script -> script.addParse("", "select 1; select 2").addSync()),
  ERROR_SKIPS_TO_SYNC_AND_ROLLS_BACK(script ->
      script
          .addStatement("insert into items values ($1)", "4")
          .addStatement("insert into items values ($1)", "1")
          .addStatement("insert into items values ($1)", "5")
          .addQuery("select 1")
          .addSync()
          .addStatement("insert into items values ($1)", "6")
          .addMessage('H')
          .addSync()),
  BIND_ERROR_ROLLS_BACK_THE_PIPELINE(script ->
      script
          .addStatement("insert into items values ($1)", "4")
          .addStatement("insert into items values ($1)", "four")
          .addSync()),
  BLOCK_IN_A_PIPELINE(script ->
      script
          .addStatement("begin")
          .addStatement("update items set price = price + $1", "1.005")
          .addStatement("commit")
          .addStatement("delete from items")
          .addStatement("select 1 / (1 - count(*) - 1) from items")
          .addSync()),
  STATEMENT_FOLLOWS_A_CHANGED_TABLE(script ->
      script
          .addParse("whole", "select * from items")
          .addParse("ids", "select id from items order by id")
          .addSync()
          .addQuery("alter table items add column extra int")
          .addBind("", "ids")
          .addExecute("", 0)
          .addSync()
          .addQuery("execute whole")),
  MALFORMED_FIELDS(script ->
      script
          .addParse("", "select $1::int")
          .addBind("", "")
          .addSync()
          .addMessage('D', 'X', "")
          .addSync()
          .addMessage('C', 'X', "")
          .addSync()
          .addMessage('E', "", (short) 0)
          .addSync()
          .addMessage('Q', "select 1", 'x')
          .addMessage('Q', 'x')
          .addMessage('Q', new byte[] {'s', (byte) 0xE2, 'x', 'y'}, "")
          .addParse("", "select $1::int")
          .addBind(2, 0, "31")
          .addSync()
          .addMessage('B', "", "", (short) 0, (short) 1, -1, (short) 2, 0)
          .addSync()),
  PARAMETER_REPORTS(script ->
      script
          .addQuery("set application_name = 'first'")
          .addQuery("begin; set local timezone = 'Asia/Tokyo'")
          .addQuery("select '2001-02-03 04:05:06+00'::timestamptz")
          .addQuery("rollback")
          .addQuery("reset application_name")),
  NOTICES(script ->
      script
          .addQuery("drop table if exists missing")
          .addQuery("set client_min_messages = warning; drop table if exists missing")),
  COPY_IN_SPLIT_ANYWHERE(script ->
      script
          .addQuery("copy items from stdin")
          .addCopyData("4\tfo")
          .addMessage('H')
          .addCopyData("")
          .addCopyData("ur\t\\N\n5\t\\N\t5.555\n")
          .addMessage('c')),
  COPY_IN_FAILURES(script ->
      script
          .addQuery("copy items from stdin")
          .addCopyData("4\tfour\t4\n")
          .addMessage('f', "no more")
          .addQuery("copy items from stdin")
          .addCopyData("x\tfour\t4\n")
          .addCopyData("5\tfive\t5\n")
          .addMessage('c')),
  COPY_IN_EXTENDED(script ->
      script
          .addStatement("copy items (id) from stdin (format csv)")
          .addSync()
          .addCopyData("4\n")
          .addMessage('c')
          .addSync()),
  COPY_OUT(script ->
      script
          .addQuery("copy items to stdout")
          .addQuery("copy items to stdout (format binary)")
          .addStatement("copy (select id, label from items) to stdout (format csv, header)")
          .addSync());

  static final String SET_UP =
      """
      drop table if exists items;
      create table items (id int primary key, label varchar(10), price numeric(6, 2));
      insert into items values (1, 'one', 1.5), (2, null, 2), (3, 'three', null)
      """;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
  private final UnaryOperator<FrontendScript> builder;

  ProtocolCase(UnaryOperator<FrontendScript> builder) {
    this.builder = builder;
  }

  /** The last message reads the table, to show what has been committed. */
  FrontendScript buildScript() {
    return builder.apply(new FrontendScript()).addQuery("select * from items order by id");
  }
}

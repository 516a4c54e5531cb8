package walsim.sql.executor;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import walsim.engine.error.SqlException;

/** Corrupted statements and COPY data cause only a {@link SqlException}. */
class ExecutorFuzzTest extends ExecutorFixture {
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 3000);

  private static final List<String> STATEMENTS =
      """
      create table if not exists u ( id serial primary key , value text not null default 'a' , c char ( 2 ) unique )
      create table v as select id , value :: text from t where id in ( 1 , null , 3 ) with data
      create unique index if not exists i on u ( value desc nulls last , c )
      alter table u add column if not exists n numeric ( 4 , 1 ) default 1.5 , replica identity full
      drop table if exists v , u cascade
      insert into u ( value , c ) values ( 1 , default ) , ( 'b' , null ) returning * , ctid
      insert into t select g , nextval ( 'u_id_seq' ) from generate_series ( 4 , 9 , 2 ) g
      insert into t values ( generate_series ( 1 , 3 ) , $1 )
      update t set ( id , value ) = ( id + 1 , ( select max ( id ) from t ) ) where value between 1 and 30 returning value
      delete from t where id = any ( select value from t ) or not exists ( table t )
      select distinct value , count ( * ) , string_agg ( 'a' , ',' ) from t group by 1 having sum ( id ) > 0 order by 2 desc limit 1 offset 1
      select case id when 1 then now ( ) else '2027-01-08' end , 't' :: regclass , trim ( both 'a' from 'b' ) from t
      select * from ( values ( 1 , 'a' ) , ( 2.5 , null ) ) as x ( id , value ) where value like 'a%' collate "C"
      select generate_series ( 1 , 2 ) , coalesce ( null , 1 ) , concat ( 1 , true ) order by 1
      begin ; declare c cursor for select * from t ; savepoint s ; fetch 2 c ; rollback to s ; move all c ; close c ; commit
      prepare p ( int ) as select $1 , $2 from t where id = $1 ; execute p ( 1 , 'a' ) ; deallocate all
      copy ( select * from t ) to stdout with ( format csv , header , null 'a' )
      truncate t , u restart identity
      vacuum analyze t
      """
          .lines()
          .toList();

  private final Random random = new Random(Long.getLong("walsim.seed", 1));
  private final RecordingSink sink = new RecordingSink();

  /** Returns whether {@code sql} succeeded. */
  private boolean tryStatement(String sql) {
    sink.events.clear();
    try {
      executor.executeQuery(sql, sink);
      return true;
    } catch (SqlException error) {
      assertThat(error.state().code()).as(sql).doesNotStartWith("XX");
      return false;
    } catch (RuntimeException e) {
      throw new AssertionError(sql, e);
    } finally {
      executor.executeQuery("rollback", sink);
    }
  }

  private List<String> chooseTokens() {
    return new ArrayList<>(
        List.of(STATEMENTS.get(random.nextInt(STATEMENTS.size())).split(" ", -1)));
  }

  @Test
  void mutatedStatementsSucceedOrFailWithSqlState() {
    int successCount = 0;
    for (int i = 0; i < CASE_COUNT; i++) {
      List<String> tokens = chooseTokens();
      for (int count = random.nextInt(3); count > 0; count--) {
        List<String> donor = chooseTokens();
        int start = random.nextInt(donor.size());
        int index = random.nextInt(tokens.size());
        tokens.subList(index, Math.min(index + random.nextInt(2), tokens.size() - 1)).clear();
        tokens.addAll(
            index, donor.subList(start, Math.min(start + random.nextInt(3), donor.size())));
      }
      successCount += tryStatement(String.join(" ", tokens)) ? 1 : 0;
    }

    assertThat(successCount).isBetween(CASE_COUNT / 10, CASE_COUNT * 9 / 10);
  }

  @Test
  void mutatedCopyDataSucceedsOrFailsWithSqlState() {
    executeSql("create table u (a int, b text)");
    Map<String, String> samples =
        Map.of(
            "text", "1\ta\\n\\x41\\101\n\\N\t\\\\\r\n\\.\n",
            "csv", "1,\"a\"\"\n\"\n,\"\"\r\n\\.\n",
            "binary", "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0\0\2\377\377\377\377\0\0\0\1a\377\377");
    for (String format : List.of("text", "csv", "binary")) {
      byte[] sample = samples.get(format).getBytes(ISO_8859_1);
      String sql = "copy u from stdin (format " + format + ")";
      sink.copyData = sample;
      assertThat(tryStatement(sql)).as(format).isTrue();

      for (int i = 0; i < CASE_COUNT / 10; i++) {
        sink.copyData = Arrays.copyOf(sample, sample.length + 2 - random.nextInt(6));
        sink.copyData[random.nextInt(sink.copyData.length)] =
            random.nextBoolean() ? (byte) random.nextInt() : sample[random.nextInt(sample.length)];
        tryStatement(sql);
      }
    }
  }
}

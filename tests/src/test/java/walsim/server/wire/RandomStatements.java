package walsim.server.wire;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Generates statements on the table of {@link #SCHEMA} whose outcome does not depend on the plan:
 * no condition can fail, and a statement can fail in only one way.
 */
final class RandomStatements {
  static final String SCHEMA =
      "create table r (k int primary key, a int not null default 0, b bigint, t varchar(6),"
          + " n numeric(8, 2), f boolean); create index on r (a, b desc); create index on r (t)";

  /** The alternatives of each nonterminal, which is a $ and a letter. */
  private static final Map<Character, List<String>> RULES =
      Map.of(
          'S',
          split(
              """
              insert into r values ($K, $I, $N, $T, $D, $F);insert into r (t, k) values ($T, $K);\
              insert into r (k, a, b) values ($K, $I, $N), ($K, default, $N) returning *;\
              insert into r select g * 7 + $I, g % 5, $N, $T from generate_series($K, $K) g;\
              update r set $A where $W;update r set $A where $W returning k, a, b, t, n;\
              update r set k = $K where k = $K;update r set a = nullif(a, $I) where $W;\
              delete from r where $W and $P returning *;delete from r where $P;\
              select * from r where $W;select * from r where $W;select k, $E from r where $W;\
              select * from r where $W order by $O, k limit $I offset $I;\
              select count(*), min($C), max($C), sum(b), avg(n) from r where $W;\
              select $C, count(*), sum(a) from r where $W group by 1 having count(*) > 1;\
              select distinct $C, f from r where $W order by 1, 2;$X\
              """),
          'X',
          split(
              """
              begin;commit;commit;rollback;savepoint s;rollback to s;vacuum r;\
              create index extra on r (n desc nulls last, f);drop index if exists extra\
              """),
          'A',
          split(
              "a = $I;b = $E;t = $T, f = not f;n = a / 3.0;a = default, b = null;a = (a + 1) % 9"),
          'W',
          split("$P;$P;$P and $P;$P and $P and $P;$P or $P;not ($P);($P or $P) and $P;true"),
          'P',
          split(
              """
              k $R $K;k between $K and $K;k in ($K, $K, $K);a $R $I;a = $I;$I $R a;b $R $N;\
              a in ($I, $N);b is null;b is not null;t $R $T;t like 'a%';n $R $D;f;k $R $D;\
              a = (select max(a) from r);k not in (select a from r);coalesce(b, 0) $R a\
              """),
          'E',
          split("a + $N;b % 7;k * 2 - a;case when $P then a else b end;length(t);$N"),
          'O',
          split("$C;$C desc;a, b desc;a desc, b;$C nulls first"),
          'C',
          split("k;a;b;t;n"),
          'R',
          split("=;<;<=;>;>=;<>"),
          'T',
          split("'a';'ab';'b';'B';'';'é';'a b';null"));

  private final Random random;

  RandomStatements(long seed) {
    random = new Random(seed);
  }

  private static List<String> split(String alternatives) {
    return List.of(alternatives.split(";", -1));
  }

  String generateStatement() {
    return expandSymbol('S');
  }

  private String expandSymbol(char symbol) {
    return switch (symbol) {
      case 'K' -> String.valueOf(random.nextInt(300));
      case 'I' -> String.valueOf(random.nextInt(9));
      case 'N' -> random.nextInt(5) == 0 ? "null" : "(" + (random.nextInt(12) - 3) + ")";
      case 'D' -> BigDecimal.valueOf(random.nextInt(4000), 3).toString();
      case 'F' -> String.valueOf(random.nextBoolean());
      default -> expandRule(RULES.get(symbol).get(random.nextInt(RULES.get(symbol).size())));
    };
  }

  private String expandRule(String rule) {
    var text = new StringBuilder();
    int start = 0;
    for (int next = rule.indexOf('$'); next >= 0; next = rule.indexOf('$', start)) {
      text.append(rule, start, next).append(expandSymbol(rule.charAt(next + 1)));
      start = next + 2;
    }
    return text.append(rule, start, rule.length()).toString();
  }
}

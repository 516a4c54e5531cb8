package walsim.postgres;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Generates statements on the table {@code samples} of query-schema.sql from a grammar. */
final class RandomQueries {
  private static final int MAX_DEPTH = 3;
  private static final Pattern SYMBOL = Pattern.compile("\\$(\\w)");

  /** The kinds of operands: boolean, number, integer, string, datetime, interval and jsonb. */
  private static final String KINDS = "BNISDVJ";

  private static final Map<Character, List<String>> LEAVES =
      Map.of(
          'B', split("b;b;true;false;null;'t';e = 'ok';e < 'happy'"),
          'N', split("i2;i4;i8;n;n;f4;f8;q;0;1;-3;2.5;0.10;1e2;3000000000;'2';null"),
          'I', split("i2;i4;q;id;0;1;2;-1;3;null"),
          'S', split("t;t;v;c;nm;'a';'a ';'';'A%';'%b%';'_';'%\\%';'12';'é';null"),
          'D', split("d;ts;tz;'2021-01-31';date '2020-02-29';timestamp '2021-03-28 02:30';null"),
          'V', split("iv;interval '1 mon';interval '90 min';interval '-1 day';'1 day'"),
          'J', split("j;j;'{\"a\": [1, {\"b\": 2}]}'::jsonb"));

  /** $C is a comparison operator, and $X an operand of any kind. */
  private static final Map<Character, List<String>> RULES =
      Map.of(
          'B',
          split(
              """
              $N $C $N;$N $C $N;$S $C $S;$S $C $S;$D $C $D;$V $C $V;$B $C $B;$J = $J;$B and $B;\
              $B or $B;not $B;$X is null;$X is not null;$B is true;$B is not false;$B is unknown;\
              $N is distinct from $N;$S is not distinct from $S;$N in ($N, $N, $N);\
              $S not in ($S, $S);$D in ($D, $D);$N between $N and $N;$S like $S;$S not ilike $S;\
              $N not between symmetric $N and $N;$S like $S escape 'a';$N $C any(a);\
              $I $C all('{1,2}');starts_with($S, $S);$I::bool\
              """),
          'N',
          split(
              """
              $N + $N;$N - $N;$N * $N;$N / $N;$N % $N;- $N;+ $N;abs($N);round($N);round($N, $I);\
              trunc($N);trunc($N, $I);ceil($N);floor($N);mod($N, $N);$N::int2;$N::bigint;$I;\
              $N::numeric;$N::numeric(6, 2);$N::real;cast($N as double precision);$S::numeric;\
              extract(epoch from $D);extract(year from $D);extract(second from $D);\
              extract(dow from $D);extract(week from $D);extract(hour from $D)\
              """),
          'I',
          split(
              """
              $I + $I;$I * $I;$I / $I;$N::int;$B::int;length($S);octet_length($S);strpos($S, $S);\
              position(($S) in ($S));d - date '2020-01-01'\
              """),
          'S',
          split(
              """
              $S || $S;$S || $X;$X || 'x';lower($S);upper($S);substr($S, $I);left($S, $I);\
              substring($S from $I for $I);right($S, $I);btrim($S);ltrim($S, $S);rtrim($S, $S);\
              replace($S, $S, $S);md5($S);$X::text;$X::varchar(3);$S::char(3);$S::char;$S::name;\
              $S::varchar;$J ->> 'a';$J ->> $I;$S collate "C";e::text\
              """),
          'D',
          split(
              """
              $D + $V;$V + $D;$D - $V;d + $I;d - $I;$D::date;$D::timestamp;$D::timestamptz;\
              date_trunc('month', $D);date_trunc('hour', $D);date_trunc('week', $D);\
              $D at time zone 'America/New_York'\
              """),
          'V',
          split("$D - $D;$V + $V;$V - $V;- $V;$V * $N;$N * $V;$V / $N"),
          'J',
          split("$J -> 'a';$J -> $I;$J -> $S"));

  /** The rules for every kind, which is $K. */
  private static final List<String> GENERIC_RULES =
      split(
          """
          case when $B then $K else $K end;case $N when $N then $K when $N then $K end;\
          coalesce($K, $K);nullif($K, $K);greatest($K, $K);least($K, $K, $K)\
          """);

  private static final List<String> STATEMENTS =
      split(
          """
          select $X from samples where id = $R;select $X from samples where id = $R;\
          select $X from samples where id < 8;select id from samples where id < 8 and $B;\
          select id from samples where id < 8 order by ($X) is null, id;\
          select id, $X as x from samples where id < 8 order by x desc, id;\
          select sum($N), avg($N), min($N), max($S), count($X) from samples where id < 8;\
          select count(distinct $X), bool_or($B), avg($V), min($D) from samples where id < 8;\
          select min(id), count(*) from samples where id < 8 group by coalesce($X) order by 1\
          """);

  private final Random random;

  RandomQueries(long seed) {
    this.random = new Random(seed);
  }

  private static List<String> split(String alternatives) {
    return List.of(alternatives.split(";", -1));
  }

  String generateStatement() {
    return expandRule(pickElement(STATEMENTS), 'X', 1 + random.nextInt(MAX_DEPTH));
  }

  private String expandRule(String rule, char kind, int depth) {
    return SYMBOL
        .matcher(rule)
        .replaceAll(match -> {
          char symbol = match.group(1).charAt(0);
          return Matcher.quoteReplacement(generateSymbol(symbol == 'K' ? kind : symbol, depth));
        });
  }

  /** It sometimes takes an operand of the wrong kind, and sometimes omits parentheses. */
  private String generateSymbol(char symbol, int depth) {
    if (symbol == 'C') {
      return pickElement(split("=;<>;<;<=;>;>=;!="));
    }
    if (symbol == 'R') {
      return String.valueOf(1 + random.nextInt(9));
    }
    char kind =
        symbol == 'X' || random.nextInt(60) == 0
            ? KINDS.charAt(random.nextInt(KINDS.length()))
            : symbol;
    if (depth == 0 || random.nextInt(5) == 0) {
      String leaf = pickElement(LEAVES.get(kind));
      return leaf.startsWith("e ") || leaf.startsWith("-") ? "(" + leaf + ")" : leaf;
    }
    String rule = pickElement(random.nextInt(6) == 0 ? GENERIC_RULES : RULES.get(kind));
    String text = expandRule(rule, kind, depth - 1);
    return random.nextInt(8) == 0 ? text : "(" + text + ")";
  }

  private String pickElement(List<String> elements) {
    return elements.get(random.nextInt(elements.size()));
  }
}

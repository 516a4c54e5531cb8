package walsim.wal;

/** The forks of a relation, each of which is stored in separate files. */
public enum ForkNumber {
  MAIN(0, "main"),
  FSM(1, "fsm"),
  VM(2, "vm"),
  INIT(3, "init");

  private static final ForkNumber[] ALL = values();

  private final int number;
  private final String label;

  ForkNumber(int number, String label) {
    this.label = label;
    this.number = number;
  }

  public static ForkNumber of(int number) {
    if (number < 0 || number >= ALL.length) {
      throw new MalformedWalException("invalid fork number " + number);
    }
    return ALL[number];
  }

  public int number() {
    return number;
  }

  public String label() {
    return label;
  }

  public String getFileSuffix() {
    return this == MAIN ? "" : "_" + label();
  }
}

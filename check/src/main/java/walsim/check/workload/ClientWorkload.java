package walsim.check.workload;

/** The transaction that one client repeats. */
interface ClientWorkload {
  /** Creates the workload's tables if they do not exist. */
  default void setUp(Client client) {}

  /** Runs one transaction. */
  void runTransaction(Client client);

  /**
   * The delay between transactions when no rate is set, so that bulk writers do not starve other
   * clients.
   */
  long getDelayMillis();

  /** Finishes any pending transaction at a clean shutdown. */
  default void tearDown(Client client) {}
}

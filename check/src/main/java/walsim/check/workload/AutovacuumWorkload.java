package walsim.check.workload;

/** Vacuums every table in turn. */
final class AutovacuumWorkload implements ClientWorkload {
  @Override
  public void runTransaction(Client client) {
    client.listTables().forEach(client::vacuum);
    client.vacuumCatalog();
  }

  @Override
  public long getDelayMillis() {
    return 200;
  }
}

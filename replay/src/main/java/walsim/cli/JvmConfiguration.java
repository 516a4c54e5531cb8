package walsim.cli;

import java.util.Properties;

/**
 * The system properties of a JVM that runs only walsim. {@link Main#main} sets them; library code
 * and {@link Main#execute} must not. This class loads no Chronicle or SLF4J class.
 */
final class JvmConfiguration {
  private JvmConfiguration() {}

  /** Must run before Chronicle or SLF4J is loaded, since each reads its properties only once. */
  static void setSystemProperties() {
    Properties properties = System.getProperties();
    // By default, the first reflective call of each method generates classes, at a cost of
    // milliseconds.
    properties.putIfAbsent("jdk.reflect.useNativeAccessorOnly", "true");
    properties.setProperty("chronicle.analytics.disable", "true");
    properties.setProperty("chronicle.announcer.disable", "true");
    properties.setProperty("chronicle.disk.monitor.disable", "true");
    properties.putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "error");
  }
}

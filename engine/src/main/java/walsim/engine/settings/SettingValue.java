package walsim.engine.settings;

/**
 * The parsed value of a setting.
 *
 * @param number a count, pages, bytes or nanoseconds; for a keyword its index; for a string 1
 *     unless it is empty
 * @param text the value as SHOW prints it
 */
public record SettingValue(long number, String text) {}

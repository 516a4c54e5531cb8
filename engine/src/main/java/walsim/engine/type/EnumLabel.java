package walsim.engine.type;

/** A row of pg_enum. A value of the enum type stores its {@code oid}. */
public record EnumLabel(int oid, float sortOrder, String label) {}

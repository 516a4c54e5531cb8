package walsim.engine.catalog;

/** One catalog object. Tables and publications are referenced by OID. */
public sealed interface CatalogEntry
    permits Table, Sequence, Publication, Publication.Member, Subscription, Subscription.Member {}

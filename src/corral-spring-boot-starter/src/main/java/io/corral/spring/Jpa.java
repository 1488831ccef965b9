package io.corral.spring;

import static org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer.UNFETCHED_PROPERTY;

import java.util.Arrays;
import java.util.function.Predicate;
import org.hibernate.Session;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.type.Type;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * What the calling thread's persistence contexts hold. They answer a query with the entities that
 * they have, however old or changed those are.
 */
final class Jpa {
  static final boolean IS_PRESENT =
      isPresent("jakarta.persistence.Persistence")
          && isPresent("org.springframework.orm.jpa.EntityManagerHolder");

  private static final boolean HAS_HIBERNATE = isPresent("org.hibernate.Session");

  private Jpa() {}

  static boolean holdsEntities() {
    return IS_PRESENT && Contexts.anyMayHoldEntities();
  }

  static boolean holdsChanges() {
    return IS_PRESENT && Contexts.anyMayHoldChanges();
  }

  /** Whether an entity may have a change that even a commit would not write. */
  static boolean holdsUnwritableChanges() {
    return IS_PRESENT && Contexts.anyMayHoldUnwritableChanges();
  }

  static boolean holdsAConnection() {
    return IS_PRESENT && Contexts.anyMayHoldAConnection();
  }

  private static boolean isPresent(String name) {
    return ClassUtils.isPresent(name, Jpa.class.getClassLoader());
  }

  /** Loaded only with JPA. Of any provider but Hibernate, nothing is known. */
  private static final class Contexts {
    static boolean anyMayHoldEntities() {
      return any(holder -> !HAS_HIBERNATE || Sessions.mayHoldEntities(holder));
    }

    static boolean anyMayHoldChanges() {
      return any(holder -> !HAS_HIBERNATE || Sessions.mayHoldChanges(holder));
    }

    static boolean anyMayHoldUnwritableChanges() {
      return any(holder -> HAS_HIBERNATE && Sessions.mayHoldUnwritableChanges(holder));
    }

    static boolean anyMayHoldAConnection() {
      return any(holder -> HAS_HIBERNATE && Sessions.holdsAConnection(holder));
    }

    static boolean any(Predicate<EntityManagerHolder> test) {
      return TransactionSynchronizationManager.getResourceMap().values().stream()
          .anyMatch(bound -> bound instanceof EntityManagerHolder holder && test.test(holder));
    }
  }

  /** Loaded only with Hibernate. */
  private static final class Sessions {
    static boolean mayHoldEntities(EntityManagerHolder holder) {
      return !(holder.getEntityManager().getDelegate() instanceof Session session)
          || session.getStatistics().getEntityCount() > 0;
    }

    /** It keeps one from its first query until it is closed. */
    static boolean holdsAConnection(EntityManagerHolder holder) {
      return holder.getEntityManager().getDelegate() instanceof SessionImplementor session
          && session.getJdbcCoordinator().getLogicalConnection().isPhysicallyConnected();
    }

    static boolean mayHoldChanges(EntityManagerHolder holder) {
      return !(holder.getEntityManager().getDelegate() instanceof Session session)
          || session.isDirty()
          || mayHoldUnwritableChanges(holder);
    }

    /** Hibernate calls only that dirty which it would write. */
    static boolean mayHoldUnwritableChanges(EntityManagerHolder holder) {
      return holder.getEntityManager().getDelegate() instanceof SessionImplementor session
          && Arrays.stream(session.getPersistenceContextInternal().reentrantSafeEntityEntries())
              .anyMatch(held -> mayHaveUnwritableChange(held.getKey(), held.getValue()));
    }

    /** It keeps nothing to compare a read-only or immutable entity with. */
    private static boolean mayHaveUnwritableChange(Object entity, EntityEntry entry) {
      if (!entry.isModifiableEntity()) {
        return true;
      }
      Object[] loaded = entry.getLoadedState();
      if (loaded == null) {
        return false;
      }
      EntityPersister mapping = entry.getPersister();
      Object[] now = mapping.getValues(entity);
      boolean[] updatable = mapping.getPropertyUpdateability();
      Type[] types = mapping.getPropertyTypes();
      for (int i = 0; i < types.length; i++) {
        if (!updatable[i]
            && loaded[i] != now[i]
            && (loaded[i] == UNFETCHED_PROPERTY || !types[i].isSame(loaded[i], now[i]))) {
          return true;
        }
      }
      return false;
    }
  }
}

package io.corral.spring.jpa;

import io.corral.spring.CacheTags;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

@Transactional
class Owners {
  static final AtomicInteger LOADS = new AtomicInteger();

  private final EntityManager entities;
  private final JdbcTemplate sql;

  Owners(EntityManager entities, JdbcTemplate sql) {
    this.entities = entities;
    this.sql = sql;
  }

  @Cacheable("owner")
  public String name(long id) {
    LOADS.incrementAndGet();
    return sql.queryForObject("select name from owner where id = ?", String.class, id);
  }

  @Cacheable("owner")
  public String nameOfEntity(long id) {
    LOADS.incrementAndGet();
    return entities.find(Owner.class, id).getName();
  }

  @Cacheable("entity")
  public Owner withLazyPets(long id) {
    return entities.find(Owner.class, id);
  }

  @Cacheable("entity")
  public Pet withLazyOwner(long id) {
    return entities.find(Pet.class, id);
  }

  @Cacheable("entity")
  public Owner withPets(long id) {
    LOADS.incrementAndGet();
    return entities
        .createQuery("from Owner o join fetch o.pets where o.id = :id", Owner.class)
        .setParameter("id", id)
        .getSingleResult();
  }

  @Cacheable(cacheNames = "page", key = "'home'")
  public String page(Callable<String> part) throws Exception {
    return part.call();
  }

  @Cacheable(cacheNames = "owner", key = "#id")
  public String tryOut(long id, String name) {
    update(id, name);
    TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
    return name;
  }

  @CacheEvict(cacheNames = "owner", key = "#id")
  public void rename(long id, String name) {
    update(id, name);
  }

  @CacheEvict(cacheNames = "owner", key = "#id")
  public void renameAndThrow(long id, String name) throws IOException {
    update(id, name);
    throw new IOException("which does not roll back");
  }

  @CachePut(cacheNames = "owner", key = "#id")
  public String save(long id, String name) {
    update(id, name);
    return name;
  }

  @CachePut(cacheNames = "owner", key = "#id")
  public String saveEntity(long id, String name) {
    entities.find(Owner.class, id).name = name;
    return name;
  }

  /** The change of the name has Hibernate flush, and the column born is not updatable. */
  @CachePut(cacheNames = "owner", key = "#id")
  public String saveBirth(long id, String name, String born) {
    Owner owner = entities.find(Owner.class, id);
    owner.name = name;
    owner.born = born;
    return born;
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  @CacheEvict(cacheNames = "owner", key = "#id")
  public void renameForGood(long id, String name) {
    update(id, name);
  }

  @CacheEvict(cacheNames = "owner", key = "#id")
  public void evictAfter(long id, Runnable write) {
    write.run();
  }

  @CachePut(cacheNames = "names", key = "'all'")
  public List<String> saveNames(List<String> names) {
    return names;
  }

  @Cacheable(cacheNames = "names", key = "'all'")
  public List<String> names() {
    CacheTags.add("owners");
    return sql.queryForList("select name from owner order by id", String.class);
  }

  public void update(long id, String name) {
    sql.update("update owner set name = ? where id = ?", name, id);
  }
}

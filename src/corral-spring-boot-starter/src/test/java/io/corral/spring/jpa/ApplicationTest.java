package io.corral.spring.jpa;

import static io.corral.spring.jpa.Owners.LOADS;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hibernate.jpa.HibernateHints.HINT_READ_ONLY;
import static org.springframework.transaction.TransactionDefinition.ISOLATION_REPEATABLE_READ;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import io.corral.CorralException;
import io.corral.spring.CorralCacheManager;
import io.micrometer.observation.Observation;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hibernate.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.cache.CacheManager;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

@Tag("slow")
class ApplicationTest {
  private final Owners owners = Clinic.bean(Owners.class);
  private final JdbcTemplate sql = Clinic.bean(JdbcTemplate.class);
  private final TransactionTemplate transaction =
      new TransactionTemplate(Clinic.bean(PlatformTransactionManager.class));

  @BeforeEach
  void reset() {
    sql.execute(
        "truncate breed, pet, owner; insert into owner (id, name) values (1, 'ann'), (2, 'bob');"
            + " insert into pet (id, owner_id) values (7, 1);"
            + " insert into breed (id, name) values (3, 'pug')");
    CacheManager caches = Clinic.bean(CacheManager.class);
    caches.getCacheNames().forEach(name -> caches.getCache(name).clear());
    LOADS.set(0);
  }

  private static <T> T elsewhere(Supplier<T> call) {
    return supplyAsync(call, task -> new Thread(task).start()).join();
  }

  private void renameElsewhere(String name) {
    elsewhere(
        () -> {
          owners.rename(1, name);
          return name;
        });
  }

  @Nested
  class Transactions {
    @Test
    void methodWithATransactionOfItsOwnIsCached() {
      assertThat(List.of(owners.name(1), owners.name(1))).containsOnly("ann");
      assertThat(LOADS).hasValue(1);
    }

    @Test
    void evictionFollowsTheCommitAndTheTransactionReadsItsOwnWrites() throws Exception {
      owners.page(() -> owners.name(1));
      owners.name(2);

      transaction.executeWithoutResult(
          status -> {
            owners.rename(1, "amy");
            assertThat(owners.name(1)).isEqualTo("amy");
            assertThat(page()).isEqualTo("amy");
            assertThat(elsewhere(() -> owners.name(1))).isEqualTo("ann");
            int loads = LOADS.get();
            owners.name(2);
            assertThat(LOADS).as("another key still hits").hasValue(loads);
          });

      assertThat(List.of(owners.name(1), page())).containsOnly("amy");
    }

    private String page() {
      try {
        return owners.page(() -> owners.name(1));
      } catch (Exception e) {
        throw new AssertionError(e);
      }
    }

    @Test
    void nothingUncommittedOrRolledBackIsCached() {
      transaction.executeWithoutResult(
          status -> {
            owners.update(1, "amy");
            assertThat(owners.name(1)).isEqualTo("amy");
            assertThat(elsewhere(() -> owners.name(1))).isEqualTo("ann");
            owners.save(2, "bea");
            status.setRollbackOnly();
          });
      assertThat(owners.tryOut(2, "ben")).isEqualTo("ben");

      assertThat(List.of(owners.name(1), owners.name(2))).containsExactly("ann", "bob");
    }

    @Test
    void putIsStoredAfterTheCommit() {
      transaction.executeWithoutResult(status -> owners.save(1, "amy"));

      assertThat(owners.name(1)).isEqualTo("amy");
      assertThat(LOADS).hasValue(0);
    }

    @Test
    void putBeforeARollbackToASavepointIsNotStored() {
      TransactionTemplate plain =
          new TransactionTemplate(new JdbcTransactionManager(sql.getDataSource()));
      var caches = Clinic.bean(CacheManager.class);
      assertThat(caches.getCache("owner").get(1L)).isNull();

      plain.executeWithoutResult(
          status -> {
            Object savepoint = status.createSavepoint();
            caches.getCache("owner").put(1L, "amy");
            status.rollbackToSavepoint(savepoint);
          });

      assertThat(caches.getCache("owner").get(1L)).isNull();
    }

    @Test
    void innerTransactionEvictsAtItsOwnCommit() {
      owners.name(1);
      TransactionTemplate inner = new TransactionTemplate(transaction.getTransactionManager());
      inner.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);

      transaction.executeWithoutResult(
          status -> {
            owners.rename(2, "bea");
            inner.executeWithoutResult(own -> owners.rename(1, "amy"));
            assertThat(elsewhere(() -> owners.name(1))).isEqualTo("amy");
            assertThat(elsewhere(() -> owners.name(2))).isEqualTo("bob");
          });

      assertThat(owners.name(2)).isEqualTo("bea");
    }

    @Test
    void readOnlyTransactionFillsTheCacheUnlessItsSnapshotHasBeenOvertaken() {
      transaction.setReadOnly(true);
      transaction.setIsolationLevel(ISOLATION_REPEATABLE_READ);

      transaction.executeWithoutResult(
          status -> {
            owners.name(2);
            renameElsewhere("amy");
            assertThat(owners.name(1)).as("its own snapshot").isEqualTo("ann");
          });

      assertThat(List.of(owners.name(1), owners.name(2))).containsExactly("amy", "bob");
      assertThat(LOADS).hasValue(3);
    }

    @Test
    void writeThatIsNoPartOfTheCallersTransactionIsEvictedThoughThatRollsBack() {
      assertThat(List.of(owners.name(1), owners.name(2))).containsExactly("ann", "bob");

      transaction.executeWithoutResult(
          status -> {
            owners.renameForGood(1, "amy");
            assertThat(elsewhere(() -> owners.name(1))).isEqualTo("amy");
            owners.evictAfter(
                2, () -> elsewhere(() -> sql.update("update owner set name = 'bea' where id = 2")));
            status.setRollbackOnly();
          });

      assertThat(List.of(owners.name(1), owners.name(2))).containsExactly("amy", "bea");
    }

    @Test
    void putThatIsChangedBeforeTheCommitIsNotStored() {
      transaction.executeWithoutResult(
          status -> owners.saveNames(new ArrayList<>(List.of("ann", "bob"))).set(0, "masked"));

      assertThat(owners.names()).containsExactly("ann", "bob");
    }

    @Test
    void tagIsEvictedAfterTheCommit() {
      owners.names();

      transaction.executeWithoutResult(
          status -> {
            owners.update(1, "amy");
            Clinic.bean(CorralCacheManager.class).evictTag("owners");
            assertThat(owners.names()).startsWith("amy");
            assertThat(elsewhere(owners::names)).startsWith("ann");
          });

      assertThat(owners.names()).startsWith("amy");
    }

    @Test
    void tooManyTagsFailTheTransactionBeforeItsCommit() {
      var caches = Clinic.bean(CorralCacheManager.class);

      assertThatThrownBy(
              () ->
                  transaction.executeWithoutResult(
                      status -> {
                        owners.update(1, "amy");
                        IntStream.rangeClosed(0, 10_000).forEach(i -> caches.evictTag("t" + i));
                      }))
          .hasMessageContaining("at most 10000 tags");

      assertThat(owners.name(1)).isEqualTo("ann");
    }

    @Test
    void checkedExceptionCommitsAndSoEvicts() {
      owners.name(1);

      assertThatThrownBy(() -> owners.renameAndThrow(1, "amy")).isInstanceOf(IOException.class);

      assertThat(owners.name(1)).isEqualTo("amy");
    }

    @Test
    @SuppressWarnings("serial")
    void commitWhoseOutcomeIsUnknownEvicts() {
      owners.name(1);
      var losesTheAnswer =
          new JdbcTransactionManager(sql.getDataSource()) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
              super.doCommit(status);
              throw new TransactionSystemException("the connection was lost");
            }
          };

      assertThatThrownBy(
              () ->
                  new TransactionTemplate(losesTheAnswer, TransactionDefinition.withDefaults())
                      .executeWithoutResult(
                          status -> {
                            sql.update("update owner set name = 'amy'");
                            Clinic.bean(CacheManager.class).getCache("owner").evict(1L);
                          }))
          .isInstanceOf(TransactionSystemException.class);

      assertThat(owners.name(1)).isEqualTo("amy");
    }
  }

  @Nested
  class Entities {
    private final EntityManager entities = Clinic.bean(EntityManager.class);

    @Test
    void loadedGraphComesBackWholeWithItsCycle() {
      owners.withPets(1);
      Owner cached = owners.withPets(1);

      assertThat(cached.name).isEqualTo("ann");
      assertThat(cached.pets)
          .singleElement()
          .matches(pet -> pet.id == 7 && pet.owner.equals(cached));
      assertThat(LOADS).hasValue(1);
    }

    @Test
    void lazyPartIsRefusedByNameThoughASessionCouldLoadIt() throws Exception {
      assertThatThrownBy(() -> owners.withLazyOwner(7))
          .isInstanceOf(CorralException.class)
          .hasMessageContaining("Pet.owner is lazy and not loaded");

      assertThat(
              Clinic.inARequest(
                  () -> {
                    try {
                      return owners.withLazyPets(1).name;
                    } catch (CorralException refusal) {
                      return refusal.getMessage();
                    }
                  }))
          .contains("Owner.pets is lazy and not loaded");
    }

    @Test
    void entityThatARequestReadBeforeAnEvictionIsNotCached() throws Exception {
      String seen =
          Clinic.inARequest(
              () -> {
                entities.find(Owner.class, 1L);
                renameElsewhere("amy");
                return owners.nameOfEntity(1) + owners.nameOfEntity(2);
              });

      assertThat(seen).isEqualTo("annbob");
      assertThat(List.of(owners.name(1), owners.name(2))).containsExactly("amy", "bob");
      assertThat(LOADS).hasValue(3);
    }

    @Test
    void entityThatAReadOnlyTransactionHasChangedIsNotCached() {
      transaction.setReadOnly(true);

      transaction.executeWithoutResult(
          status -> {
            entities.find(Owner.class, 1L).name = "masked";
            assertThat(owners.nameOfEntity(1)).isEqualTo("masked");
          });

      assertThat(owners.name(1)).isEqualTo("ann");
    }

    @ParameterizedTest
    @ValueSource(strings = {"hint", "session", "immutable", "column"})
    void changeThatHibernateWouldNeverWriteIsNotCached(String readOnlyBy) throws Exception {
      String seen =
          Clinic.inARequest(
              () -> {
                switch (readOnlyBy) {
                  case "hint" ->
                      entities.find(Owner.class, 1L, Map.of(HINT_READ_ONLY, true)).name = "masked";
                  case "session" -> readOnlyOwner().name = "masked";
                  case "immutable" -> entities.find(Breed.class, 3L).name = "masked";
                  default -> entities.find(Owner.class, 1L).born = "masked";
                }
                return owners.page(() -> "masked");
              });

      assertThat(seen).isEqualTo("masked");
      assertThat(owners.page(() -> "from the rows")).isEqualTo("from the rows");
    }

    @Test
    void columnThatAFlushLeftOutIsNotCachedAfterItsCommit() throws Exception {
      owners.saveBirth(1, "amy", "unwritten");
      assertThat(owners.name(1)).isEqualTo("amy");

      Clinic.inARequest(
          () -> {
            owners.saveBirth(1, "eve", "unwritten");
            return owners.page(() -> "unwritten");
          });

      assertThat(owners.name(1)).isEqualTo("eve");
      assertThat(owners.page(() -> "from the rows")).isEqualTo("from the rows");
    }

    @Test
    void putOfAnEntityIsStoredOnlyIfItsCommitWritesIt() throws Exception {
      Clinic.inARequest(() -> owners.saveEntity(1, "amy"));
      assertThat(owners.name(1)).isEqualTo("amy");
      assertThat(LOADS).hasValue(0);

      Clinic.inARequest(() -> owners.saveEntity(readOnlyOwner().id, "in a request"));
      assertThat(owners.name(1)).isEqualTo("amy");

      transaction.executeWithoutResult(status -> owners.saveEntity(readOnlyOwner().id, "lost"));
      assertThat(owners.name(1)).isEqualTo("amy");

      transaction.setReadOnly(true);
      transaction.executeWithoutResult(status -> owners.saveEntity(1, "never flushed"));
      assertThat(owners.name(1)).isEqualTo("amy");
    }

    private Owner readOnlyOwner() {
      Owner owner = entities.find(Owner.class, 1L);
      entities.unwrap(Session.class).setReadOnly(owner, true);
      return owner;
    }

    @Test
    void requestThatHoldsAConnectionDoesNotWaitForEverForAnothersLoad() throws Exception {
      CompletableFuture<Void> begun = new CompletableFuture<>();
      CompletableFuture<String> gate = new CompletableFuture<>();
      FutureTask<String> leader =
          new FutureTask<>(
              () ->
                  owners.page(
                      () -> {
                        begun.complete(null);
                        return gate.join();
                      }));
      new Thread(leader).start();
      begun.get(1, TimeUnit.MINUTES);

      String seen =
          Clinic.inARequest(
              () -> {
                entities.createQuery("select count(*) from Owner", Long.class).getSingleResult();
                return owners.page(() -> "its own");
              });
      gate.complete("the leader's");

      assertThat(List.of(seen, leader.get())).containsExactly("its own", "the leader's");
    }

    @Test
    void entityThatARequestHasChangedIsNotCached() throws Exception {
      transaction.setReadOnly(true);
      String seen =
          Clinic.inARequest(
              () -> {
                entities.find(Owner.class, 1L).name = "unsaved";
                return transaction.execute(status -> owners.nameOfEntity(1));
              });

      assertThat(seen).isEqualTo("unsaved");
      assertThat(owners.name(1)).isEqualTo("ann");
    }
  }

  @Nested
  class Actuator {
    @Test
    void hasTheHealthMetricsAndCaches() throws Exception {
      owners.name(1);

      assertThat(get("/health/corral", "*/*").body()).contains("\"status\":\"UP\"", "\"nodes\":1");
      assertThat(get("/metrics", "*/*").body()).contains("\"corral.");
      assertThat(get("/caches", "*/*").body()).contains("\"owner\"");
      assertThat(send(Clinic.request("/actuator/caches/owner").DELETE()).statusCode())
          .isEqualTo(204);
      owners.name(1);
      assertThat(LOADS).hasValue(2);
    }

    @Test
    void servesThePageAndItsCallsOnlyToThoseWhoMayUseActuator() throws Exception {
      owners.name(1);

      assertThat(get("/corral", "text/html,*/*;q=0.8").body())
          .contains("<base href=\"./corral/\">", "script-src 'self'");
      assertThat(get("/corral/", "text/html,*/*;q=0.8").body()).contains("<base href=\"./\">");
      assertThat(
              get("/corral/page/main.js", "*/*").headers().firstValue("Content-Type").orElseThrow())
          .startsWith("text/javascript");
      assertThat(get("/corral", "*/*").body()).contains("\"findings\"");
      assertThat(get("/corral/v1/status", "*/*").body()).contains("\"findings\"", "\"owner\"");
      assertThat(get("/corral/v1/caches/owner/top", "*/*").statusCode()).isEqualTo(200);
      assertThat(get("/corral/v1/caches/owner/copies?key=a%2Fb", "*/*").body()).contains("\"a/b\"");
      assertThat(get("/corral/v1/caches/none/top", "*/*").body()).contains("UNKNOWN_CACHE");
      assertThat(get("/corral/page/none.js", "*/*").statusCode()).isEqualTo(404);
      assertThat(Clinic.send(Clinic.request("/actuator/corral/v1/status")).statusCode())
          .isEqualTo(401);
    }

    @Test
    void throwsTheOffSwitch() throws Exception {
      assertThat(setMode("bypass")).isEqualTo(204);
      owners.name(1);
      owners.name(1);
      assertThat(setMode("normal")).isEqualTo(204);

      assertThat(LOADS).hasValue(2);
      assertThat(setMode("off")).isEqualTo(400);
    }

    @Test
    void loadIsInItsRequestsTraceAndAHitIsNot() throws Exception {
      Clinic.OBSERVED.clear();

      Clinic.inARequest(() -> owners.name(1) + owners.name(1));

      List<Observation.Context> own =
          Clinic.OBSERVED.stream().filter(one -> one.getName().startsWith("corral")).toList();
      assertThat(own)
          .map(Observation.Context::getContextualName)
          .containsExactly("corral get owner", "corral load owner");
      assertThat(own.get(1).getParentObservation().getContextView()).isSameAs(own.get(0));
      Observation.ContextView root = own.get(0);
      while (root.getParentObservation() != null) {
        root = root.getParentObservation().getContextView();
      }
      assertThat(root.getName()).isEqualTo("http.server.requests");
    }

    private int setMode(String mode) throws Exception {
      String body = "{\"mode\": \"%s\", \"cache\": \"owner\"}".formatted(mode);
      return send(Clinic.request("/actuator/corral/v1/mode")
              .header("Content-Type", "application/json")
              .POST(HttpRequest.BodyPublishers.ofString(body)))
          .statusCode();
    }

    private HttpResponse<String> get(String path, String accept) throws Exception {
      return send(Clinic.request("/actuator" + path).header("Accept", accept));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
      return Clinic.send(request.header("Authorization", Clinic.OPERATOR));
    }
  }
}

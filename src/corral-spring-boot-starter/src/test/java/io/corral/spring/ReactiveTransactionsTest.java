package io.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager;
import org.springframework.transaction.reactive.GenericReactiveTransaction;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Spring's reactive transactions, around rows that show a change at once. */
class ReactiveTransactionsTest {
  @Test
  void transactionReadsItsOwnWritesCachesNoneAndEvictsAfterItsCommit() {
    try (Apps apps = new Apps()) {
      Shop shop = apps.start(List.of(Shop.class)).getBean(Shop.class);
      Rows rows = new Rows();
      Shop.rows = rows;
      rows.put(1L, "lamp");
      shop.product(1);
      Mono<String> own = shop.mono(1).map(Shop.Product::name);
      Mono<String> ofOthers = own.contextWrite(context -> Context.empty());
      Mono<List<String>> work =
          shop.renameReactively(1, "torch").thenMany(own.concatWith(ofOthers)).collectList();

      assertThat(TransactionalOperator.create(new Manager()).transactional(work).block())
          .containsExactly("torch", "lamp");

      assertThat(shop.product(1).name()).isEqualTo("torch");
      assertThat(rows.reads()).isEqualTo(3);
    }
  }

  @Test
  void valueOfATransactionThatItsMethodRolledBackIsNotStored() {
    try (Apps apps = new Apps()) {
      var context = apps.start(List.of(Shop.class, Manager.class));
      Shop shop = context.getBean(Shop.class);
      Mono<String> tried =
          TransactionalOperator.create(context.getBean(Manager.class))
              .execute(
                  transaction -> {
                    transaction.setRollbackOnly();
                    return Mono.just("a draft");
                  })
              .single();

      assertThat(shop.monoPage("a", () -> tried).block()).isEqualTo("page of a draft");

      assertThat(shop.monoPage("a", () -> Mono.just("a row")).block()).isEqualTo("page of a row");
    }
  }

  @Test
  void chainInABlockingTransactionStaysOnItsThread() {
    try (Apps apps = new Apps()) {
      Shop shop = apps.start(List.of(Shop.class)).getBean(Shop.class);
      Shop.rows = new Rows();
      Mono<Thread> work =
          shop.renameReactively(1, "torch").then(Mono.fromCallable(Thread::currentThread));

      Thread after = new TransactionTemplate(new Blocking()).execute(status -> work.block());

      assertThat(after).isSameAs(Thread.currentThread());
    }
  }

  @SuppressWarnings("serial")
  private static final class Blocking extends AbstractPlatformTransactionManager {
    @Override
    protected Object doGetTransaction() {
      return new Object();
    }

    @Override
    protected void doBegin(Object own, TransactionDefinition definition) {}

    @Override
    protected void doCommit(DefaultTransactionStatus status) {}

    @Override
    protected void doRollback(DefaultTransactionStatus status) {}
  }

  @SuppressWarnings("serial")
  static final class Manager extends AbstractReactiveTransactionManager {
    @Override
    protected Object doGetTransaction(TransactionSynchronizationManager resources) {
      return new Object();
    }

    @Override
    protected Mono<Void> doBegin(
        TransactionSynchronizationManager resources, Object own, TransactionDefinition definition) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doCommit(
        TransactionSynchronizationManager resources, GenericReactiveTransaction status) {
      return Mono.empty();
    }

    @Override
    protected Mono<Void> doRollback(
        TransactionSynchronizationManager resources, GenericReactiveTransaction status) {
      return Mono.empty();
    }
  }
}

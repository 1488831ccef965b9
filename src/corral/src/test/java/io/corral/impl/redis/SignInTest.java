package io.corral.impl.redis;

import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.RedisConfig;
import io.corral.impl.time.Loop;
import io.corral.sim.SimLoop;
import io.corral.sim.World;
import io.corral.testing.Await;
import io.vertx.core.Future;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Suppliers on real threads, with a simulated clock. */
class SignInTest {
  private final World world = new World(1);
  private final Queue<Runnable> answers = new ConcurrentLinkedQueue<>();
  private final Semaphore gate = new Semaphore(0);

  @Test
  void connectionsThatOpenTogetherShareACallAndTheNextAsksAgain() {
    int[] calls = {0};
    SignIn signIn = signIn(() -> "token" + ++calls[0]);

    Future<SignIn.Login> first = signIn.credentials();
    Future<SignIn.Login> second = signIn.credentials();
    deliver(1);
    Future<SignIn.Login> third = signIn.credentials();
    deliver(1);

    assertThat(first.result().password()).isEqualTo("token1");
    assertThat(second.result().password()).isEqualTo("token1");
    assertThat(third.result().password()).isEqualTo("token2");
  }

  @Test
  void hungSupplierTakesFourThreadsAtMostAndItsLateAnswerIsUsed() {
    SignIn signIn =
        signIn(
            () -> {
              gate.acquireUninterruptibly();
              return "late";
            });

    for (int attempt = 0; attempt < 50; attempt++) {
      Future<SignIn.Login> credentials = signIn.credentials();
      world.run(seconds(2.1));
      assertThat(credentials.cause()).hasMessageContaining("no answer in 2s");
    }

    Await.until(() -> assertThat(gate.getQueueLength()).isEqualTo(4));
    gate.release(50);
    deliver(4);
    assertThat(gate.availablePermits()).isEqualTo(46);
    assertThat(signIn.credentials().result().password()).isEqualTo("late");
  }

  @Test
  void callThatNobodyAwaitsIsInterruptedInTheEnd() {
    SignIn signIn =
        signIn(
            () -> {
              try {
                gate.acquire();
                return "never";
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    signIn.credentials();

    world.run(seconds(31));

    deliver(1);
  }

  private void deliver(int count) {
    Await.until(() -> assertThat(answers).hasSize(count));
    for (int i = 0; i < count; i++) {
      answers.remove().run();
    }
  }

  private SignIn signIn(Supplier<String> password) {
    Loop simulated = new SimLoop(world, 1);
    Loop loop =
        new Loop() {
          @Override
          public long now() {
            return simulated.now();
          }

          @Override
          public RandomGenerator random() {
            return simulated.random();
          }

          @Override
          public boolean execute(Runnable task) {
            return answers.add(task);
          }

          @Override
          public Timer schedule(long delay, Runnable task) {
            return simulated.schedule(delay, task);
          }
        };
    return new SignIn(loop, new RedisConfig().setPasswordSupplier(password));
  }
}

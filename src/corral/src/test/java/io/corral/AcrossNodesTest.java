package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Catalog.options;
import static io.vertx.core.Future.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What one node's callers learn of another's loads. */
class AcrossNodesTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog().put("42", "v1");

  @Test
  void getIfPresentFindsEitherTierAndNeverLoadsOrWaits() {
    List<CorralCache<String>> caches = cluster.startNodes(2).stream().map(catalog::on).toList();
    catalog.hold();
    Future<String> loading = caches.get(0).get("42");
    catalog.awaitLoads(1);
    assertThat(caches).allMatch(cache -> result(cache.getIfPresent("42")) == null);

    catalog.release();
    result(loading);
    assertThat(caches).allMatch(cache -> "v1".equals(result(cache.getIfPresent("42"))));

    result(caches.get(0).invalidateAll());
    assertThat(caches).allMatch(cache -> result(cache.getIfPresent("42")) == null);
    assertThat(catalog.loads()).isOne();
    Await.failure(caches.get(0).getIfPresent(""), ErrorCode.BAD_REQUEST);
  }

  @Test
  void loadersFailureIsTheSameOnTheFollowersNodeAndThroughAPage() {
    class Forbidden extends LoadException {
      private static final long serialVersionUID = 1L;

      Forbidden() {
        super("FORBIDDEN", "not for you");
      }
    }
    List<Corral> nodes = cluster.startNodes(2);
    Loader<String> loader =
        (key, load) -> catalog.load(key, load).compose(row -> failedFuture(new Forbidden()));
    List<CorralCache<String>> caches =
        nodes.stream().map(node -> node.cache("product", String.class, options(), loader)).toList();
    CorralCache<String> pages =
        nodes.get(1).cache("page", String.class, options(), (key, load) -> caches.get(1).get(key));
    catalog.hold();
    Future<String> leader = caches.get(0).get("42");
    catalog.awaitLoads(1);
    Future<String> follower = caches.get(1).get("42");
    Future<String> page = pages.get("42");
    TestCluster.awaitFollowing(nodes.get(1), "product", "42");
    catalog.release();

    for (Future<String> read : List.of(leader, follower, page)) {
      CorralException failure = Await.failure(read, ErrorCode.LOAD_FAILED);
      assertThat(failure.loaderFailure())
          .isEqualTo(new LoaderFailure(Forbidden.class.getName(), "not for you", "FORBIDDEN"));
      assertThat(failure).hasMessageContainingAll("not for you", "Forbidden, FORBIDDEN");
    }
    assertThat(follower.cause().getCause()).isNull();
    assertThat(catalog.loads()).isOne();
  }
}

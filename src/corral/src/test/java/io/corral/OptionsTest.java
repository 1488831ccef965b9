package io.corral;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.testing.Catalog;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Options as users write them. */
class OptionsTest {

  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '`',
      textBlock =
          """
          {"caches": {"product": {"ttl": 300}}} => caches.product.ttl is "300"; add a unit
          {"caches": {"product": {"ttl": "5 weeks"}}} => caches.product.ttl is "5 weeks"; the units are d, h, m, s, ms
          {"caches": {"product": {"ttl": "-5m"}}} => caches.product.ttl is "-5m"; write a number and a unit
          {"caches": {"product": {"ttl": 0}}} => caches.product.ttl is 0; it must be at least 1ms
          {"caches": {"product": {"ttl": "40000d"}}} => caches.product.ttl is "40000d"; the most is a century
          {"caches": {"product": {"ttl": null}}} => caches.product.ttl has no value
          {"caches": {"product": null}} => caches.product.ttl is missing
          {"caches": {"product": {"tll": "5m"}}} => caches.product.tll is unknown; the names here are ttl,
          {"caches": {"product": {"jitter": 20}}} => caches.product.jitter is 20.0; it must be a share
          {"caches": {"product": {"jitter": "NaN"}}} => caches.product.jitter is NaN
          {"caches": {"product": {"version": 1.5}}} => caches.product.version is 1.5; it must be a whole number
          {"caches": {"product": {"localMaxSize": 1000}}} => caches.product.localMaxSize is "1000"; add a unit
          {"caches": {"product": {"maxConcurrentLoads": 0}}} => caches.product.maxConcurrentLoads is 0
          {"caches": {"product": {"earlyRefresh": "maybe"}}} => caches.product.earlyRefresh is maybe; it must be true or false
          {"caches": {"product": {"traceKeys": "all"}}} => caches.product.traceKeys is all; it must be true or false
          {"caches": {"product": {"eventBus": "private"}}} => caches.product.eventBus is private; it must be true or false
          {"caches": {"product": {"audit": {"perSecond": 0}}}} => caches.product.audit.perSecond is 0.0; it must be from
          {"caches": {"product": {"audit": {"grace": 10}}}} => caches.product.audit.grace is "10"; add a unit
          {"caches": {"product": {"loader": {}}}} => caches.product.loader.url is missing
          {"caches": {"product": {"loader": {"url": "http://h/p"}}}} => caches.product.loader.url must have {key}
          {"caches": {"product": {"loader": {"url": "http://{key}/p/{key}"}}}} => caches.product.loader.url must have {key}
          {"caches": {"product": {"loader": {"url": "http://h/{key}", "address": "a"}}}} => caches.product.loader.address does not go with
          {"caches": ["product"]} => caches must be a mapping
          {"namespace": "my shop"} => namespace is "my shop"; it must be 1 to 64
          {"redis": "redis://h"} => namespace is missing
          {"redis": "h:6379"} => redis is not a Redis URL
          {"namespace": "n", "redis": {"endpoints": []}} => redis.endpoints is missing
          {"namespace": "n", "redis": {"endpoints": ["redis://a", "redis://b"]}} => redis.endpoints has 2 URLs
          {"namespace": "n", "redis": {"endpoints": ["redis://a"], "type": "Sentinel"}} => redis.masterName is missing
          {"namespace": "n", "redis": {"endpoints": ["redis://a"], "type": "replica"}} => redis.type is replica; it must be standalone or sentinel or cluster
          {"namespace": "n", "redis": {"endpoints": ["redis://a"], "caFile": "ca.pem"}} => redis.endpoints has a URL without TLS
          {"edges": [{"type": "nginx"}], "caches": {"p": {"ttl": "5m", "http": {"edgeTtls": {"varnish": "1m"}}}}} => caches.p.http.edgeTtls.varnish names no type in edges
          {"lease": "100ms"} => lease is 100ms; it must be at least 500ms
          {"maxMemory": "8MB"} => maxMemory is 8MB; it must be at least 16MB
          {"Lease": "2s"} => Lease is unknown
          """)
  void badOptionIsRefusedByItsPath(String json, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new CorralOptions(new JsonObject(json)).check())
        .withMessageStartingWith(message);
  }

  @Test
  void unitsAndFlagsWorkInAnyLetterCaseAndNumbersAsText() {
    CacheOptions options =
        new CacheOptions(
            JsonObject.of(
                "ttl",
                " 1.5 H",
                "negativeTtl",
                0,
                "localMaxSize",
                "512kb",
                "earlyRefresh",
                "False",
                "version",
                "2"));

    assertThat(options.getTtl()).isEqualTo(Duration.ofMinutes(90));
    assertThat(options.getNegativeTtl()).isZero();
    assertThat(options.getLocalMaxSize()).isEqualTo(512 * 1024);
    assertThat(options.isEarlyRefresh()).isFalse();
    assertThat(options.getVersion()).isEqualTo(2);
  }

  @Test
  void negativeTtlFollowsAShortTtl() {
    assertThat(new CacheOptions().setTtl(Duration.ofSeconds(5)).getNegativeTtl()).hasSeconds(5);
    assertThat(new CacheOptions().setTtl(Duration.ofHours(5)).getNegativeTtl()).hasSeconds(30);
  }

  @Test
  void secretsAreMaskedAndTheMaskIsNeverTakenForOne() {
    LoaderOptions loader =
        LoaderOptions.url("http://h/{key}?token=s3cret", Map.of("Authorization", "s3cret"));
    CorralOptions options =
        new CorralOptions()
            .setRedis("redis://app:s3cret@h")
            .addCache("c", Catalog.options().setLoader(loader));

    assertThat(options.toJson() + " " + loader + options.getRedis().getEndpoints())
        .doesNotContain("s3cret");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new CorralOptions(options.toJson()))
        .withMessageContaining("masked");
    for (Object redis :
        List.of(
            "redis:/:s3cret@h",
            "redis://:s3cret%@h",
            JsonObject.of("password", JsonArray.of("s3cret")))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> new CorralOptions(JsonObject.of("redis", redis)))
          .withMessageNotContaining("s3cret");
    }
  }

  @Property(seed = "1", tries = 300)
  void optionsSurviveTheirJson(
      @ForAll
          @net.jqwik.api.constraints.LongRange(min = 1_000_000, max = 3_000_000_000_000_000_000L)
          long nanos,
      @ForAll @net.jqwik.api.constraints.LongRange(min = 1, max = 1L << 40) long bytes) {
    CacheOptions cache = new CacheOptions().setTtl(Duration.ofNanos(nanos)).setLocalMaxSize(bytes);
    CorralOptions options =
        new CorralOptions().setNamespace("n").setRedis("redis://[::1]:7000/2").addCache("c", cache);

    CorralOptions read = new CorralOptions(new JsonObject(options.toJson().encode()));

    assertThat(read.toJson()).isEqualTo(new CorralOptions(options).toJson());
    assertThat(read.getCaches().get("c").getTtl()).hasNanos(nanos);
    assertThat(read.getCaches().get("c").getLocalMaxSize()).isEqualTo(bytes);
  }

  @Test
  void clusterConfigurationReachesOutToNobody() {
    com.hazelcast.config.Config config = CorralCluster.hazelcastConfig(new ClusterOptions());

    assertThat(config.getNetworkConfig().getJoin().getMulticastConfig().isEnabled()).isFalse();
    assertThat(config.getNetworkConfig().getJoin().getAutoDetectionConfig().isEnabled()).isFalse();
    var network = config.getAdvancedNetworkConfig();
    assertThat(network.isEnabled()).isTrue();
    assertThat(network.getJoin().getMulticastConfig().isEnabled()).isFalse();
    assertThat(network.getJoin().getAutoDetectionConfig().isEnabled()).isFalse();
    assertThat(config.getProperties())
        .containsEntry("hazelcast.phone.home.enabled", "false")
        .containsEntry("hazelcast.socket.bind.any", "false")
        .containsEntry("hazelcast.local.localAddress", "127.0.0.1");
  }

  @ParameterizedTest
  @ValueSource(classes = {CacheOptions.class, CorralOptions.class})
  void copyHasEveryPlainOption(Class<?> type) throws ReflectiveOperationException {
    Object options = type.getConstructor().newInstance();
    Map<Class<?>, Object> unusual =
        Map.of(
            int.class,
            77,
            long.class,
            77L,
            Long.class,
            77L,
            double.class,
            0.77,
            String.class,
            "x77",
            Duration.class,
            Duration.ofSeconds(77));
    for (Field field : type.getDeclaredFields()) {
      field.setAccessible(true);
      Object value =
          field.get(options) instanceof Boolean flag
              ? Boolean.valueOf(!flag)
              : unusual.get(field.getType());
      if (value != null && !Modifier.isFinal(field.getModifiers())) {
        field.set(options, value);
      }
    }

    assertThat(type.getConstructor(type).newInstance(options))
        .usingRecursiveComparison()
        .isEqualTo(options);
  }
}

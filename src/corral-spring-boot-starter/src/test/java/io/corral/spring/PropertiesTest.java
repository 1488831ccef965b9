package io.corral.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.RedisConfig;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

class PropertiesTest {
  private static final BeanFactory NO_BEANS = new StaticListableBeanFactory();

  @Test
  void cacheTakesTheDefaultsAndItsOwnOptionsInAnySpelling() {
    CorralProperties properties =
        read(
            "spring.application.name=shop",
            "corral.max-memory=32MB",
            "corral.defaults.ttl=10m",
            "corral.defaults.maxConcurrentLoads=4",
            "corral.caches.productById.stale_if_error=PT1H",
            "corral.caches.productById.local-max-size=1MB",
            "corral.caches.productById.consistency=Eventual",
            "corral.caches[user:name].ttl=1h");
    CacheOptions product = properties.optionsOf("productById");

    assertThat(properties.node().getNamespace()).isEqualTo("shop");
    assertThat(properties.node().getMaxMemory()).isEqualTo(32 << 20);
    assertThat(product.getTtl()).hasMinutes(10);
    assertThat(product.getMaxConcurrentLoads()).isEqualTo(4);
    assertThat(product.getStaleIfError()).hasHours(1);
    assertThat(product.getLocalMaxSize()).isEqualTo(1 << 20);
    assertThat(product.getConsistency()).isEqualTo(Consistency.EVENTUAL);
    assertThat(properties.optionsOf("user:name").getTtl()).hasHours(1);
    assertThat(properties.optionsOf("other").getStaleIfError()).isZero();
    assertThat(properties.cacheNames()).containsExactlyInAnyOrder("productById", "user:name");
  }

  @Test
  void environmentOverridesAFile() {
    StandardEnvironment environment = environment("corral.caches.productById.ttl=1m");
    environment
        .getPropertySources()
        .addFirst(
            new SystemEnvironmentPropertySource(
                "systemEnvironment",
                Map.of(
                    "CORRAL_CACHES_PRODUCTBYID_TTL", "2m", "CORRAL_TOKEN", "another program's")));

    assertThat(new CorralProperties(environment, NO_BEANS).optionsOf("productById").getTtl())
        .hasMinutes(2);
  }

  @Test
  void nothingNeedsToBeSet() {
    assertThat(read().node().getRedis()).isNull();
    assertThat(read().optionsOf("product").getTtl()).hasMinutes(5);
    assertThat(read("spring.cache.redis.time-to-live=1h").optionsOf("product").getTtl())
        .hasHours(1);
  }

  @Test
  void settingsOfTheEarlierCacheStillCount() {
    CorralProperties blue =
        read(
            "spring.application.name=shop",
            "spring.cache.redis.key-prefix=blue",
            "spring.cache.redis.cache-null-values=false",
            "spring.cache.caffeine.spec=maximumSize=500,expireAfterWrite=20s");

    assertThat(blue.node().getNamespace()).isEqualTo("shop.blue");
    assertThat(blue.optionsOf("product").getNegativeTtl()).isZero();
    assertThat(blue.optionsOf("product").getTtl()).hasSeconds(20);
  }

  @ParameterizedTest
  @CsvSource({
    "corral.reddis=redis://a, corral.reddis",
    "corral.redis=redis://:hunter2@a:port, corral.redis",
    "corral.redis.password=hunter2, corral.redis",
    "corral.redis.url=redis://:hunter2@a:1, corral.redis.url",
    "corral.lease=1ms, corral.lease",
    "corral.namespace=a b, corral.namespace",
    "corral.defaults.tll=5m, corral.defaults.tll",
    "corral.caches.product.audit.per-second=5, product.audit is wrong: an audit loads keys",
    "corral.defaults.audit=true, defaults.audit is wrong: an audit loads keys",
    "corral.caches.product.writer.mode=behind, product.writer is wrong",
    "corral.defaults.loader.url=http://127.0.0.1/{key}, defaults.loader is wrong",
    "corral.defaults.http.max-age=5s, defaults.http is wrong",
    "corral.defaults.ttl=soon, corral.defaults.ttl",
    "corral.caches.product.tll=5m, corral.caches.product.tll",
    "corral.caches.product.jitter=2, corral.caches.product.jitter",
    "corral.caches.product=5m, corral.caches.product"
  })
  void wrongPropertyIsNamedAndShowsNoSecret(String property, String name) {
    Throwable failure = catchThrowable(() -> read(property));

    StringWriter trace = new StringWriter();
    assertThat(failure).isNotNull();
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).contains(name).doesNotContain("hunter2");
  }

  @Test
  void wrongPropertyStopsTheStart() {
    try (Apps apps = new Apps()) {
      assertThatThrownBy(
              () ->
                  apps.start(
                      List.of(Shop.class), "corral.defaults.tll=5m", "logging.level.root=off"))
          .hasStackTraceContaining("corral.defaults.tll");
    }
  }

  @Test
  void redisIsThatOfSpringDataUnlessCorralHasItsOwn() {
    String host = "spring.data.redis.host=::1";
    RedisConfig plain =
        redisOf(
            host,
            "spring.data.redis.database=2",
            "spring.data.redis.ssl.enabled=true",
            "spring.data.redis.username=ann",
            "spring.data.redis.password=p@ss+");
    RedisConfig sentinel =
        redisOf(
            "spring.data.redis.sentinel.master=main", "spring.data.redis.sentinel.nodes=a:1,b:2");
    RedisConfig cluster =
        redisOf(
            "spring.data.redis.cluster.nodes[0]=a:1",
            "corral.redis.ca-file=ca.pem",
            "spring.data.redis.ssl.bundle=b");

    assertThat(plain.getEndpoints()).containsExactly("rediss://[::1]:6379/2");
    assertThat(List.of(plain.getUser(), plain.getPassword())).containsExactly("ann", "p@ss+");
    assertThat(sentinel.getEndpoints()).containsExactly("redis://a:1", "redis://b:2");
    assertThat(sentinel.getMasterName()).isEqualTo("main");
    assertThat(cluster.getType()).isEqualTo(RedisConfig.Type.CLUSTER);
    assertThat(cluster.getCaFile()).isEqualTo("ca.pem");
    assertThat(redisOf(host, "spring.data.redis.url=redis://b:1").getEndpoints())
        .containsExactly("redis://b:1");
    assertThat(redisOf(host, "corral.redis=redis://c:1").getEndpoints())
        .containsExactly("redis://c:1");
    assertThat(redisOf("corral.redis=redis://c:1", "corral.redis.password=p").getPassword())
        .isEqualTo("p");
    assertThatThrownBy(() -> redisOf(host, "spring.data.redis.ssl.bundle=b"))
        .hasMessageContaining("corral.redis.ca-file");
    assertThatThrownBy(
            () ->
                redisOf(
                    "spring.data.redis.masterreplica.nodes=a:1", "spring.data.redis.password=p"))
        .hasMessageContaining("names no primary");
  }

  @Test
  void connectionDetailsComeBeforeSpringsPropertiesAndAfterCorrals() {
    var cluster =
        new DataRedisConnectionDetails() {
          @Override
          public Cluster getCluster() {
            return () -> List.of(new Node("::1", 1), new Node("b", 2));
          }

          @Override
          public String getPassword() {
            return "p@ss+";
          }

          @Override
          public SslBundle getSslBundle() {
            return SslBundle.systemDefault();
          }
        };

    RedisConfig config = redisWith(cluster, "spring.data.redis.host=other");

    assertThat(config.getEndpoints()).containsExactly("rediss://[::1]:1", "rediss://b:2");
    assertThat(config.getType()).isEqualTo(RedisConfig.Type.CLUSTER);
    assertThat(config.getPassword()).isEqualTo("p@ss+");
    assertThat(redisWith(cluster, "corral.redis=redis://c:1").getEndpoints())
        .containsExactly("redis://c:1");
  }

  @Test
  void bootsOwnConnectionDetailsNameNoRedis() throws ReflectiveOperationException {
    String name =
        DataRedisProperties.class.getPackageName() + ".PropertiesDataRedisConnectionDetails";
    Constructor<?> boots = Class.forName(name).getDeclaredConstructors()[0];

    assertThat(redisWith(BeanUtils.instantiateClass(boots, new DataRedisProperties(), null)))
        .isNull();
  }

  @Test
  void applicationMayAskForNoCache() {
    try (Apps apps = new Apps()) {
      var context = apps.start(List.of(Shop.class), "spring.cache.type=none");
      Shop.rows = new Rows();
      context.getBean(Shop.class).product(1);
      context.getBean(Shop.class).product(1);

      assertThat(context.getBean(CacheManager.class)).isInstanceOf(NoOpCacheManager.class);
      assertThat(Shop.rows.reads()).isEqualTo(2);
    }
  }

  @Test
  void ideKnowsEveryProperty() throws IOException {
    String metadata =
        new ClassPathResource("META-INF/spring-configuration-metadata.json")
            .getContentAsString(StandardCharsets.UTF_8);
    Stream<String> ofCaches =
        new CacheOptions()
            .setTtl(Duration.ofMinutes(1)).toJson().fieldNames().stream()
                .filter(name -> !name.equals("http"))
                .map(name -> "defaults." + name);
    Stream<String> ofNode =
        namesOf(CorralProperties.NodeProperties.class).filter(name -> !name.equals("defaults"));
    Stream<String> ofRedis = namesOf(RedisProperties.class).map(name -> "redis." + name);

    assertThat(
            new JsonObject(metadata)
                .getJsonArray("properties").stream()
                    .map(property -> ((JsonObject) property).getString("name"))
                    .filter(name -> name.startsWith("corral.")))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(ofCaches, ofNode, ofRedis)
                .flatMap(names -> names)
                .map(name -> "corral." + name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT))
                .toList());
  }

  @Test
  void starterBringsNeitherHazelcastNorVertxWeb() {
    assertThat(List.of("com.hazelcast.core.Hazelcast", "io.vertx.ext.web.Router"))
        .noneMatch(name -> ClassUtils.isPresent(name, null));
  }

  private static Stream<String> namesOf(Class<?> type) {
    return Arrays.stream(type.getRecordComponents()).map(RecordComponent::getName);
  }

  private static RedisConfig redisOf(String... properties) {
    return read(properties).node().getRedis();
  }

  private static RedisConfig redisWith(Object details, String... properties) {
    BeanFactory beans = new StaticListableBeanFactory(Map.of("details", details));
    return new CorralProperties(environment(properties), beans).node().getRedis();
  }

  private static CorralProperties read(String... properties) {
    return new CorralProperties(environment(properties), NO_BEANS);
  }

  private static StandardEnvironment environment(String... properties) {
    Map<String, Object> byName = new HashMap<>();
    Arrays.stream(properties)
        .map(line -> line.split("=", 2))
        .forEach(pair -> byName.put(pair[0], pair[1]));
    StandardEnvironment environment = new StandardEnvironment();
    environment.getPropertySources().addFirst(new MapPropertySource("file", byName));
    ConfigurationPropertySources.attach(environment);
    return environment;
  }
}

package io.corral.spring.jpa;

import io.corral.testing.PostgresServer;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The running application. All tests share it, since it is slow to start. */
final class Clinic {
  static final Queue<Observation.Context> OBSERVED = new ConcurrentLinkedQueue<>();
  static final String OPERATOR = "Basic YW5uOnNlY3JldA==";

  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static final ConfigurableApplicationContext CONTEXT = start();
  private static volatile Callable<String> handler;

  @EnableAutoConfiguration
  @EnableCaching
  @Import({Owners.class, Pages.class})
  static class Application {
    @Bean
    SecurityFilterChain access(HttpSecurity http) {
      return http.authorizeHttpRequests(
              rules ->
                  rules.requestMatchers("/actuator/**").authenticated().anyRequest().permitAll())
          .httpBasic(Customizer.withDefaults())
          .csrf(csrf -> csrf.ignoringRequestMatchers("/actuator/**"))
          .build();
    }

    @Bean
    ObservationHandler<Observation.Context> recorder() {
      return new ObservationHandler<>() {
        @Override
        public boolean supportsContext(Observation.Context context) {
          return true;
        }

        @Override
        public void onStart(Observation.Context context) {
          OBSERVED.add(context);
        }
      };
    }
  }

  @RestController
  static class Pages {
    @GetMapping("/run")
    String run() throws Exception {
      return handler.call();
    }
  }

  private Clinic() {}

  private static ConfigurableApplicationContext start() {
    PostgresServer postgres = new PostgresServer();
    Runtime.getRuntime().addShutdownHook(new Thread(postgres::close));
    URI database = URI.create(postgres.url());
    return new SpringApplicationBuilder(Application.class)
        .bannerMode(Banner.Mode.OFF)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.datasource.url=jdbc:postgresql://127.0.0.1:"
                + postgres.port()
                + database.getPath(),
            "spring.datasource.username=" + database.getUserInfo().split(":", -1)[0],
            "spring.datasource.password=" + postgres.password(),
            "spring.jpa.hibernate.ddl-auto=create",
            "spring.security.user.name=ann",
            "spring.security.user.password=secret",
            "management.endpoints.web.exposure.include=health,metrics,caches,corral",
            "management.endpoint.health.show-details=always",
            "corral.caches.owner.ttl=1h")
        .run();
  }

  static <T> T bean(Class<T> type) {
    return CONTEXT.getBean(type);
  }

  /** Runs code as the handler of a request. */
  static String inARequest(Callable<String> code) throws IOException, InterruptedException {
    handler = code;
    return send(request("/run")).body();
  }

  static HttpRequest.Builder request(String path) {
    String port = CONTEXT.getEnvironment().getProperty("local.server.port");
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  static HttpResponse<String> send(HttpRequest.Builder request)
      throws IOException, InterruptedException {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}

package io.corral;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The values in the resources under {@code released/}, which commit da0d01b wrote to a Redis. Each
 * was loaded into, and then put into, a write-behind cache of its name, under the key {@code k}.
 * Their fields must stay as they are.
 */
@SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // Jackson uses them.
final class ReleasedValues {
  private ReleasedValues() {}

  record Line(String sku, BigDecimal price) {}

  record Order(long id, Instant at, List<Line> lines) {}

  record Computed(int price) {
    public int getDoubled() {
      return 2 * price;
    }
  }

  record Sizes(Set<String> sizes) {}

  record Row(Timestamp updated) {}

  static class Bean {
    private String mName;
    private boolean isActive;

    @JsonProperty("born_on")
    @JsonFormat(pattern = "dd.MM.yyyy")
    private LocalDate born;

    public String getName() {
      return mName;
    }

    public void setName(String name) {
      mName = name;
    }

    public boolean isActive() {
      return isActive;
    }
  }

  static class Group {
    private final List<String> memberIds = new ArrayList<>();

    public List<String> getMembers() {
      return memberIds;
    }
  }

  /** Its accessors are in euros, and its field in cents. */
  static class Price {
    private long amount;

    public long getAmount() {
      return amount / 100;
    }

    public void setAmount(long euros) {
      amount = 100 * euros;
    }
  }

  static class Secret {
    private String hash;

    public void setHash(String password) {
      hash = "#" + password;
    }
  }

  static class Roles {
    @JsonIgnore private final List<String> held = new ArrayList<>();

    public List<String> getNames() {
      return held;
    }
  }

  static Map<String, Object> all() {
    Bean bean = new Bean();
    bean.setName("lamp");
    bean.isActive = true;
    bean.born = LocalDate.of(2030, 1, 2);
    Group group = new Group();
    group.getMembers().add("ann");
    Price price = new Price();
    price.setAmount(19);
    Secret secret = new Secret();
    secret.setHash("word");
    Roles roles = new Roles();
    roles.getNames().add("admin");

    Map<String, Object> all = new LinkedHashMap<>();
    all.put("text", "café");
    all.put(
        "order",
        new Order(1L << 60, Instant.ofEpochSecond(1, 1), List.of(new Line("a", BigDecimal.TEN))));
    all.put("computed", new Computed(2));
    all.put("sizes", new Sizes(new LinkedHashSet<>(List.of("S", "M", "L", "XL"))));
    all.put("row", new Row(Timestamp.from(Instant.parse("2030-01-01T10:00:00.123456Z"))));
    all.put("json", JsonObject.of("n", new BigDecimal("12345678901234567.89")));
    all.put("bean", bean);
    all.put("group", group);
    all.put("price", price);
    all.put("secret", secret);
    all.put("roles", roles);
    return all;
  }
}

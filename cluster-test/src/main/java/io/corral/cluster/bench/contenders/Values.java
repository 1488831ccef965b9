package io.corral.cluster.bench.contenders;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The classes that the contenders cache. */
public final class Values {
  private Values() {}

  /** Says which key and revision it was loaded for. */
  public interface Value extends Serializable {
    String key();

    int revision();
  }

  public record Item(String key, int revision, String text) implements Value {}

  @SuppressWarnings("serial") // Its list is an ArrayList.
  public record Order(String key, int revision, Instant placed, List<Line> lines)
      implements Value {}

  public record Line(String product, int count, BigDecimal price) implements Serializable {}

  /** What the floor answers with, once it has checked the bytes that it does not decode. */
  record Undecoded(String key, int revision) implements Value {}

  @SuppressWarnings("serial") // Its list is an ArrayList.
  public static final class Customer implements Value {
    private String id = "";
    private int version;
    private String name = "";
    private boolean active;
    private List<String> roles = new ArrayList<>();

    @Override
    public String key() {
      return id;
    }

    @Override
    public int revision() {
      return version;
    }

    public String getId() {
      return id;
    }

    public void setId(String id) {
      this.id = id;
    }

    public int getVersion() {
      return version;
    }

    public void setVersion(int version) {
      this.version = version;
    }

    public String getName() {
      return name;
    }

    public void setName(String name) {
      this.name = name;
    }

    public boolean isActive() {
      return active;
    }

    public void setActive(boolean active) {
      this.active = active;
    }

    public List<String> getRoles() {
      return roles;
    }

    public void setRoles(List<String> roles) {
      this.roles = roles;
    }
  }
}

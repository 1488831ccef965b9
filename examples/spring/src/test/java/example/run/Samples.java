package example.run;

import example.shop.Product;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.cache.annotation.Cacheable;

/** The cached methods whose hits are timed. */
class Samples {
  /** A mutable value, as an entity is. */
  static class Basket implements Serializable {
    private static final long serialVersionUID = 1;

    private long id;
    private String owner = "";

    @SuppressWarnings("serial") // It is an ArrayList.
    private List<String> items = new ArrayList<>();

    public long getId() {
      return id;
    }

    public void setId(long id) {
      this.id = id;
    }

    public String getOwner() {
      return owner;
    }

    public void setOwner(String owner) {
      this.owner = owner;
    }

    public List<String> getItems() {
      return items;
    }

    public void setItems(List<String> items) {
      this.items = items;
    }
  }

  private final AtomicLong loads = new AtomicLong();

  @Cacheable("record")
  public Product product(long id) {
    loads.incrementAndGet();
    return new Product(id, "Lamp " + id, 40);
  }

  @Cacheable("bean")
  public Basket basket(long id) {
    loads.incrementAndGet();
    Basket basket = new Basket();
    basket.setId(id);
    basket.setOwner("Shopper " + id);
    for (int i = 0; i < 5; i++) {
      basket.getItems().add("Lamp " + (id + i));
    }
    return basket;
  }

  public long loads() {
    return loads.get();
  }
}

package example.shop;

import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Products {
  private final JdbcClient database;

  Products(JdbcClient database) {
    this.database = database;
  }

  @Cacheable("product")
  public Optional<Product> find(long id) {
    return database
        .sql("SELECT id, name, price FROM products WHERE id = ?")
        .param(id)
        .query(Product.class)
        .optional();
  }

  /** Returns whether there is such a product. */
  @Transactional
  @CacheEvict(cacheNames = "product", key = "#id")
  public boolean setPrice(long id, int price) {
    return database.sql("UPDATE products SET price = ? WHERE id = ?").params(price, id).update()
        > 0;
  }
}

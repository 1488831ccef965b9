package example.catalog;

import java.math.BigDecimal;

/** What a visitor sees of a product. */
public record Card(
    int id,
    String name,
    BigDecimal price,
    int brandId,
    String brand,
    int categoryId,
    String category,
    int units) {}

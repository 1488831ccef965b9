package example.shop;

import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ProductController {
  private final Products products;

  ProductController(Products products) {
    this.products = products;
  }

  @GetMapping("/products/{id}")
  ResponseEntity<Product> find(@PathVariable long id) {
    return ResponseEntity.of(products.find(id));
  }

  @PutMapping("/products/{id}")
  ResponseEntity<Void> setPrice(@PathVariable long id, @RequestParam int price) {
    return products.setPrice(id, price)
        ? ResponseEntity.noContent().build()
        : ResponseEntity.notFound().build();
  }
}

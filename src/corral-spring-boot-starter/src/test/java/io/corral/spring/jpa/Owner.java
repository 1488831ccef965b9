package io.corral.spring.jpa;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.OneToMany;
import java.util.ArrayList;
import java.util.List;

@Entity
public class Owner {
  @Id long id;
  String name;

  @Column(updatable = false)
  String born;

  @OneToMany(mappedBy = "owner")
  List<Pet> pets = new ArrayList<>();

  public String getName() {
    return name;
  }
}

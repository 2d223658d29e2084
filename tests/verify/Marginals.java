// Usage: Marginals NETWORK EVIDENCE. Prints Weka's posterior marginals in the UAI result format.
import java.io.File;
import java.util.Scanner;
import weka.classifiers.bayes.net.BIFReader;
import weka.classifiers.bayes.net.MarginCalculator;

public class Marginals {
  public static void main(String[] files) throws Exception {
    BIFReader network = new BIFReader().processFile(files[0]);
    MarginCalculator tree = new MarginCalculator();
    tree.calcFullMargins(network);  // calcMargins takes only connected networks.
    Scanner evidence = new Scanner(new File(files[1]));
    for (int left = evidence.nextInt(); left > 0; --left) tree.setEvidence(evidence.nextInt(), evidence.nextInt());

    System.out.println("MAR\n" + network.getNrOfNodes());
    for (int v = 0; v < network.getNrOfNodes(); ++v) {
      System.out.println(network.getCardinality(v));
      for (double probability : tree.getMargin(v)) System.out.println(probability);
    }
  }
}

#pragma once

#include <string>
#include <tuple>
#include <vector>

// NOLINTBEGIN(bugprone-suspicious-missing-comma): a sample takes several lines.
namespace ifc::testing {

/// T = 1, 2, 3 at (0, 0), (2, 0) and (0, 1), as each program writes that.
inline std::vector<std::string> exports_of_three_nodes() {
  return {
      // Abaqus: a CSV report, and a plain one.
      "ODB Name,Frame,Part Instance Name,   Node Label,X,Y,Z,Section Point,   T\n"
      "a.odb,\"Increment 1: Step Time = 1.000\",P-1, 7,0,0,0,,1\na.odb,\"Increment 1: Step Time = "
      "1.000\",P-1, 9,2,0,0,,2\n"
      "a.odb,\"Increment 1: Step Time = 1.000\",P-1, 4,0,1,0,,3\n",
      "*****\nField Output Report, written Mon Jan 4 2027\n\n   Frame: Increment      1: Step Time "
      "=    1.000\n\n"
      "      Node Label     COORD.COOR1     COORD.COOR2       T\n        @Loc 1     @Loc 1    @Loc "
      "1\n---------------\n"
      "  1  0.  0.  1.\n  2  2.  0.  2.\n  3  0.  1.  3.\n\n  Minimum        0.  0.  1.\n     At "
      "Node   1  1  1\n",
      // Ansys Mechanical, CFX and Fluent.
      "Node Number\tX Location (m)\tY Location (m)\tZ Location (m)\tT "
      "(K)\n1\t0,\t0,\t0,\t1,\n2\t2,\t0,\t0,\t2,\n3\t0,\t1,\t0,\t3,\n",
      "[Name]\nPlane 1\n\n[Data]\nX [ m ], Y [ m ], Z [ m ], T [ K ]\n0, 0, 1e-18, 1\n2, 0, 0, "
      "2\n0, 1, -1e-18, 3\n",
      "cellnumber  x-coordinate  y-coordinate  T\n1 0 0 1\n2 2 0 2\n3 0 1 3\n",
      // COMSOL.
      "% Model:  a.mph\n% Nodes:  3\n% x     y     T (K) @ a=1.5, b=2\n0  0  1\n2  0  2\n0  1  3\n",
      "% Model,a.mph\n% Nodes,3\n% X,Y,T (K) @ a=1.5, b=2\n0,0,1\n2,0,2\n0,1,3\n",
      // Tecplot.
      "TITLE = \"a\"\nVARIABLES = \"X\"\n\"Y\"\n\"T\"\nZONE T=\"z\", I=3, F=POINT\n0 0 1\n2 0 2\n0 "
      "1 3\n",
      "variables = x, y, T\nzone N=3, E=1, DATAPACKING=BLOCK, ZONETYPE=FETRIANGLE\n DT=(SINGLE "
      "SINGLE)\n0 2\n0 0 0 1\n1 2 3\n1 2 3\n",
      // SU2, ParaView and STAR-CCM+.
      "\"PointID\",\"x\",\"y\",\"T\"\n0, 0, 0, 1\n1, 2, 0, 2\n2, 0, 1, 3\n",
      "\"Time\",\"T\",\"vtkOriginalPointIds\",\"Points_0\",\"Points_1\",\"Points_2\"\n5,1,8,0,0,"
      "4\n5,2,3,2,0,4\n5,3,6,0,1,4\n",
      "\"T (K)\",\"Position[X] (m)\",\"Position[Y] (m)\"\n1,0,0\n2,2,0\n3,0,1\n",
      // By hand.
      "Results of run 5\nx y T\nmm mm K\n0 0 1\n2 0 2\n0 1 3\n",
      "i,j,x,y,T\n1,1,0,0,1\n2,1,2,0,2\n1,2,0,1,3\n",
      // Units in brackets, under comments.
      "# Exported\nNode Number\tX Location (mm)\tY Location "
      "(mm)\tT\n1\t0\t0\t1\n2\t2\t0\t2\n3\t0\t1\t3\n"};
}

/// Values 1, 2, 3 of the first channel at the times 0, 2 and 5.
inline std::vector<std::string> exports_of_a_history() {
  return {
      "t,x,v\n0,1,0\n2,2,0\n5,3,1\n",
      "Time [s];x;y\n0;1;0\n2;2;0\n5;3;1\n",
      "# Probe 0 (0 0 0)\n# Probe 1 (1 0 0)\n#  Probe   0   1\n#   Time\n 0 1 7\n 2 2 8\n 5 3 9\n",
      "# Probe 0 (0 0 0)\n#  Time  0\n 0 (1 0 0)\n 2 (2 0 0)\n 5 (3 0 0)\n",
      "# Force\n# Time \t(total_x total_y)\n0\t(1 0)\n2\t(2 0)\n5\t(3 0)\n",
      "(title \"Drag\")\n(labels \"Flow Time\" \"Drag force\")\n\n((xy/key/label "
      "\"wall\")\n0\t1\n2\t2\n5\t3\n)\n"};
}

/// At the times 1 and 2, when the channels count from 1. With the first and the last channel's
/// name, and their number.
inline std::vector<std::tuple<std::string, std::string, std::string, std::size_t>>
openfoam_histories() {
  const auto file = [](const std::string& header, const std::string& row) {
    return header + "\n1\t" + row + "\n2\t" + row + "\n";
  };
  const std::string nested = "((1 2 3) (4 5 6)) ((7 8 9) (10 11 12))";
  return {
      {file(
           "# Forces\n# CofR : (0 0 0)\n# Time  forces(pressure viscous)\tmoment(pressure viscous)",
           nested),
       "forces_pressure_x", "moment_viscous_z", 12},
      {file("# Time\tforces(pressure, viscous) local forces(pressure, viscous)",
            "(" + nested + ")"),
       "forces_pressure_x", "local_forces_viscous_z", 12},
      {file("# Time forces(pressure,viscous,porous)\r", "((1 2 3),(4 5 6),(7 8 9))\r"),
       "forces_pressure_x", "forces_porous_z", 9},
      {file("# Force\n#\n# Time \t(total_x total_y total_z)\t(viscous_x viscous_y viscous_z)",
            "(1 2 3)\t(4 5 6)"),
       "total_x", "viscous_z", 6},
      {file("# Force\n#\n# Time    \ttotal_x total_y total_z\tviscous_x viscous_y viscous_z",
            "1 2 3 4 5 6"),
       "total_x", "viscous_z", 6},
      {file("# dragDir : (1 0 0)\n#\n# Time     \tCd     \tCd(f)    \tCd(r)", "1\t2\t3"), "Cd",
       "Cd(r)", 3},
      {file("# Faces : 30\n# Time \tareaAverage(U)\tareaAverage(p)", "(1 2 3)\t4"),
       "areaAverage_U_x", "areaAverage(p)", 4},
      {file("# Time\tcentreOfMass\tstress", "(1 2 3)\t(4 5 6 7 8 9)"), "centreOfMass_x",
       "stress_zz", 9},
      {file("# Forces", nested), "value0_x", "value3_z", 12}};
}

/// p = 1 + 2i and 0.03 - 400i at x = 0 and 1.
inline std::vector<std::string> exports_of_complex_values() {
  return {
      "% Dimension: 1\n% x     p (Pa) @ freq=50\n0   1+2i\n1   3.0E-2-4.0E+2i\n",
      "# x p\n (0.0e+00+0.0e+00j)  (1.0e+00+2.0e+00j)\n (1.0e+00+0.0e+00j)  (3.0e-02+-4.0e+02j)\n",
      "# x p\n0 (1+2j)\n1 (0.03-400j)\n",
      ",x,p\n0,0.0,(1+2j)\n1,1.0,(0.03-400j)\n",
      "name,x,p\na,0,1 + 2i\nb,1,0.03 - 400i\n",
      "x;p\n0;1+2i\n1;0,03-400i\n",
      "x\tp\n0\t1.0 + 2.0im\n1\t0.03 - 400.0im\n"};
}

/// The rectangle [0, 2] x [0, 1] with T = 1 + x, in each of Tecplot's ways.
inline std::vector<std::string> tecplot_rectangles() {
  const std::string head = "TITLE = \"a \\\"b\\\" ZONE\"\nVARIABLES = \"X\", \"Y\", \"T\"\n";
  const std::string points = "\n0 0 1\n1 0 2\n2 0 3\n0 1 1\n1 1 2\n2 1 3\n";
  const std::string block = "\n0 1 2 0 1 2\n3*0.0, 3*1.0\n1 2 3 1 2 0.3D+001\n";
  const std::string quads = "1 2 5 4\n2 3 6 5\n";
  return {
      head + "ZONE I=3, J=2, F=POINT" + points,
      head + "T=by hand, I=3 J=2" + points,
      head + "ZONE I=3, K=2, ZONETYPE=Ordered" + block,
      "# by hand\r\nvariables=X,Y,\r\n T\r\nzone t='a b', i = 3, j = 2,\r\n f=block c=red" + block,
      head + "ZONE N=6, E=2, F=FEPOINT, ET=QUADRILATERAL" + points + quads,
      head + "ZONE N=6, E=4, F=FEBLOCK, ET=TRIANGLE" + block + "1 2 5 1 5 4\n2 3 6 2 6 5",
      head + "ZONE NODES=6, ELEMENTS=3, DATAPACKING=POINT, ZONETYPE=FEQUADRILATERAL" + points +
          "1 2 5 5\n1 5 4 1\n2 3 6 5\n",
      head +
          "DATASETAUXDATA Re=\"1e6\"\nVARAUXDATA 3 unit=\"K\"\nTEXT X=5, Y=9, T=\"ZONE 1\"\n"
          "ZONE T=\"z\"\n STRANDID=1, SOLUTIONTIME=2.5\n Nodes=6, Elements=2, "
          "ZONETYPE=FEQuadrilateral\n"
          " DATAPACKING=BLOCK\n FACENEIGHBORCONNECTIONS=1\n AUXDATA I=\"7\"\n DT=(SINGLE SINGLE "
          "DOUBLE )" +
          block + "# cells\n" + quads +
          "1 2 2\nGEOMETRY X=0, Y=0, T=LINE, F=POINT\n1\n2\n0 0\n1 1\nCUSTOMLABELS \"a\", \"b\"\n",
      head +
          "ZONE I=2, J=2, F=POINT\n0 0 1\n1 0 2\n0 1 1\n1 1 2\n"
          "ZONE I=2, J=2, F=POINT, D=(2)\n1 2\n2 3\n1 2\n2 3\n",
      head + "ZONE N=6, E=1, F=FEPOINT, ET=QUADRILATERAL" + points +
          "1 2 5 4\nZONE N=6, E=1, ZONETYPE=FEQUADRILATERAL, VARSHARELIST=([1-2, 3]=1)\n2 3 6 5\n"
          "ZONE T=\"wall\", N=2, E=1, ZONETYPE=FELINESEG, DATAPACKING=BLOCK, "
          "PASSIVEVARLIST=[2,3]\n0 1\n1 2\n",
      head +
          "ZONE N=4, E=1, F=FEBLOCK, ET=QUADRILATERAL\n0 1 1 0 0 0 1 1 1 2 2 1\n1 2 3 4\n"
          "ZONE N=4, E=1, ZONETYPE=FEQUADRILATERAL, DATAPACKING=BLOCK, VARSHARELIST=([2]),\n"
          "CONNECTIVITYSHAREZONE=1\n1 2 2 1 2 3 3 2\n",
      head +
          "ZONE I=3, J=2, DATAPACKING=BLOCK, VARLOCATION=([1-2]=NODAL, [3]=CELLCENTERED)\n"
          "0 1 2 0 1 2 3*0 3*1 1.5 2.5\n",
      head +
          "ZONE N=6, E=2, F=FEBLOCK, ET=QUADRILATERAL, VARLOCATION=(NODAL,NODAL,CELLCENTERED)\n"
          "0 1 2 0 1 2 3*0 3*1 1.5 2.5\n" +
          quads};
}

}  // namespace ifc::testing
// NOLINTEND(bugprone-suspicious-missing-comma)

#pragma once

#include <string>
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

}  // namespace ifc::testing
// NOLINTEND(bugprone-suspicious-missing-comma)

// A steel bar with a hole, in millimetres. solve.py sets radius, position, thickness and size.
SetFactory("OpenCASCADE");
Box(1) = {0, -15, 0, 80, 30, thickness};
Cylinder(2) = {position, 0, 0, 0, 0, thickness, radius};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };

Mesh.MeshSizeMax = size;
Mesh.MeshSizeFromCurvature = 120 / size;
Mesh.ElementOrder = 2;
Mesh.HighOrderOptimize = 1;

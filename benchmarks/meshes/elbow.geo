// A bent tube of linear tetrahedra. changing_parts.py sets bend, bore, leg and size.
SetFactory("OpenCASCADE");
Disk(1) = {bend, 0, 0, 10};
Disk(2) = {bend, 0, 0, bore};
BooleanDifference(3) = { Surface{1}; Delete; }{ Surface{2}; Delete; };
turn[] = Extrude {{0, 1, 0}, {0, 0, 0}, -Pi / 2} { Surface{3}; };
Extrude {-leg, 0, 0} { Surface{turn[0]}; }

Mesh.MeshSizeMax = size;

"""Small tables in the shapes that publishers use, each with the tree that it stands for.

A tree is written `id(child child)`. The labels are made up.
"""

SHAPES = {
    "lettered sections above prefix codes": (
        """\
"Code","Description"
"A","Farming"
"01","Crops, animals"
"011","Annual crops"
"0111","Cereals"
"H","Transport"
"49","Land transport"
"491","Railways"
"50","Water transport"
""",
        "A(01(011(0111))) H(49(491) 50)",
    ),
    "leading zeros lost in a spreadsheet": (
        """\
Code,Title
A,Farming
1,Crops
11,Annual crops
111,Cereals
2,Forestry
21,Logging
C,Making things
10,Food
101,Meat
1010,Meat cutting
11,Drinks
""",
        "A(01(011(0111)) 02(021)) C(10(101(1010)) 11)",
    ),
    "order, level, code and parent, with notes": (
        """\
Order,Level,Code,Parent,Description,This item includes,This item excludes,Reference to ISIC Rev. 4
398481,1,H,,TRANSPORT,,,H
398482,2,49,H,Land transport,Roads and rails.,Repairs,49
398483,3,49.4,49,Road freight,,,492
398484,4,49.41,49.4,Trucking,Log haulage.,Terminals,4923
""",
        "H(49(49.4(49.41)))",
    ),
    "two kinds of id and of parent": (
        """\
ORDER_KEY,ID,CODE,HEADING,PARENT_ID,PARENT_CODE,LEVEL
10,H,H,Transport,,,1
20,49,49,Land transport,H,H,2
30,494,49.4,Road freight,49,49,3
40,4941,49.41,Trucking,494,49.4,4
""",
        "H(49(49.4(49.41)))",
    ),
    "a digit a level after the dot": (
        """\
code,name
49,Land transport
49.1,Passenger trains
49.10,Intercity trains
49.3,Other passengers
49.31,Trams
49.39,Coaches
49.39/1,Tours
""",
        "49(49.1(49.10) 49.3(49.31 49.39(49.39/1)))",
    ),
    "dotted numbers that count past nine": (
        "Number,Name\n1,Road\n" + "".join(f"1.{n},Road {n}\n" for n in range(1, 12)) + "2,Rail\n",
        "1(1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.8 1.9 1.10 1.11) 2",
    ),
    "serial numbers": (
        "id,label\n" + "".join(f"{n},Service {n}\n" for n in range(1, 13)),
        "1 2 3 4 5 6 7 8 9 10 11 12",
    ),
    "a column of codes for each level, with placeholders": (
        """\
Description,SECTION,Division,Group,Class,Sub Class,Most disaggregated level,Level headings
Transport,H,na,na,na,na,H,SECTION
Land transport,H,49,na,na,na,49,Division
Road freight,H,49,494,na,na,494,Group
Trucking,H,49,494,4941,na,49410,Class
Coaches,H,49,494,4942,na,49420,Class
Tours,H,49,494,4942,49421,49421,Sub Class
""",
        "H(49(494(4941 4942(49421))))",
    ),
    "a flat list of codes of one width": (
        """\
SIC Code,Description
01110,Cereals
01120,Rice
01610,Crop support
01621,Kennels
01629,Other animal support
49410,Trucking
""",
        "01110 01120 01610 01621 01629 49410",
    ),
    "a flat list with its sections beside it": (
        """\
sic_code,sic_description,section,section_description,sic_version
01110,Cereals,A,Farming,SIC 2007
01120,Rice,A,Farming,SIC 2007
49410,Trucking,H,Transport,SIC 2007
49420,Removals,H,Transport,SIC 2007
""",
        "A(01110 01120) H(49410 49420)",
    ),
    "labels for the leaves only": (
        """\
Division,Major Group,Industry Group,SIC,Description
E,42,421,4212,Local trucking
E,42,421,4213,Long-haul trucking
E,42,422,4222,Cold stores
E,44,441,4412,Deep-sea freight
""",
        "E(42(421(4212 4213) 422(4222)) 44(441(4412)))",
    ),
    "check digits, trailing zeros and a column a language": (
        """\
CODE,DE,EN,FR
03000000-1,Landbau,Farm products,Produits agricoles
03100000-2,Pflanzen,Plants,Plantes
03110000-5,Ernten,Crops,Récoltes
03111000-2,Saat,Seeds,Graines
03111100-3,Soja,Soya,Soja
30000000-9,Büro,Office machines,Bureau
31000000-6,Elektro,Electrical goods,Électricité
31100000-7,Motoren,Motors,Moteurs
""",
        "03000000-1(03100000-2(03110000-5(03111000-2(03111100-3)))) 30000000-9"
        " 31000000-6(31100000-7)",
    ),
    "two digits a level": (
        """\
Code,Title
70000000,Farm services
78000000,Transport
78100000,Cargo
78101500,Air cargo
78101501,Domestic air cargo
78101510,Charter cargo
78101511,Air mail
78110000,Passengers
78111500,Flights
78111502,Airlines
""",
        "70000000 78000000(78100000(78101500(78101501 78101510 78101511))"
        " 78110000(78111500(78111502)))",
    ),
    "a code and a title for each level": (
        """\
Version,Key,Segment,Segment Title,Family,Family Title,Class,Class Title,Class Definition
v26,1,78000000,Transport,,,,,
v26,2,78000000,Transport,78100000,Cargo,78101500,Air cargo,By plane.
v26,3,78000000,Transport,78100000,Cargo,78101600,Rail cargo,By train.
v26,4,78000000,Transport,78110000,Passengers,78111500,Flights,
""",
        "78000000(78100000(78101500 78101600) 78110000(78111500))",
    ),
    "a row for the total": (
        """\
section,hscode,description,parent,level
I,01,Live animals,TOTAL,2
I,0101,Horses and mules,01,4
I,010121,Breeding horses,0101,6
I,02,Meat,TOTAL,2
TOTAL,TOTAL,Total of all goods,TOTAL,5
""",
        "01(0101(010121)) 02",
    ),
    "headings run together": (
        "CPC21code,CPC21title\n0,Farm goods\n01,Crops\n011,Cereals\n6,Trade\n65,Freight\n",
        "0(01(011)) 6(65)",
    ),
    "trailing zeros from the first digit": (
        """\
ISCO 88 Code,Title EN
1000,Managers
1100,Officials
1110,Legislators
1140,Heads of bodies
1141,Heads of parties
2000,Professionals
2100,Scientists
""",
        "1000(1100(1110 1140(1141))) 2000(2100)",
    ),
    "ranks with labels, and a description for the last": (
        """\
ISCO_version,major,major_label,sub_major,sub_major_label,unit,description
ISCO-08,8,Operators,83,Drivers,8331,Bus drivers
ISCO-08,8,Operators,83,Drivers,8332,Lorry drivers
ISCO-08,9,Labourers,93,Handlers,9333,Freight handlers
""",
        "8(83(8331 8332)) 9(93(9333))",
    ),
    "hyphens that are no ranges": (
        """\
Code,Title
53-0000,Transport jobs
53-3000,Drivers
53-3030,Truck drivers
53-3032,Heavy truck drivers
53-3033,Van drivers
53-4000,Rail workers
""",
        "53-0000(53-3000(53-3030(53-3032 53-3033)) 53-4000)",
    ),
    "chapters, and ranges within ranges": (
        """\
code;title
I;Infections
A00-B99;All infections
A00-A09;Gut infections
A00;Cholera
A00.0;Classic cholera
A09;Other gut infections
B00-B09;Skin viruses
B01;Chickenpox
IX;Circulation
I10-I15;Blood pressure
I10;Hypertension
""",
        "I(A00-B99(A00-A09(A00(A00.0) A09) B00-B09(B01))) IX(I10-I15(I10))",
    ),
    "a range of sectors": (
        "Seq. No.,2022 NAICS US Code,2022 NAICS US Title\n1,48-49,Transport\n2,481,Air\n"
        "3,4811,Airlines\n4,493,Storage\n5,51,Information\n",
        "48-49(481(4811) 493) 51",
    ),
    "letters with trailing zeros": (
        "Code,Title\nA,Culture\nA10,Arts\nA11,Theatre\nA20,Sport\nB,Schools\nB10,Primary\n",
        "A(A10(A11) A20) B(B10)",
    ),
    "a header of two rows": (
        """\
Relational ID System,,,Content Taxonomy Tiered Categories,,Extension
Unique ID,Parent,Name,Tier 1,Tier 2,
1,,Motoring,Motoring,,
2,1,Vans,Motoring,Vans,
JLBCU7,1,Trucks,Motoring,Trucks,SCD
""",
        "1(2 JLBCU7)",
    ),
    "an id beside levels of labels, with no header": (
        """\
1,Animals,,
3237,Animals,Live animals,
2,Animals,Pet supplies,
3,Animals,Pet supplies,"Cages, stands"
""",
        "1(3237 2(3))",
    ),
    "codes and titles that step to the right": (
        """\
Statistics office,,,,
Table 4. Divisions and classes,,,,
,I,Transport,,
,,46,Road transport,
,,,461,Road freight
,,,462,Road passengers
,,47,Rail transport,
,Q,Health care,,
© The publisher,,,,
""",
        "I(46(461 462) 47) Q",
    ),
    "codes in steps, and titles in one column": (
        """\
Major Group,Minor Group,Detailed Occupation,
53-0000,,,Transport jobs
,53-3000,,Drivers
,,53-3032,Truck drivers
,53-4000,,Rail workers
""",
        "53-0000(53-3000(53-3032) 53-4000)",
    ),
    "steps below a header": (
        "SECTION,Division,Group,\nA,Farming,,\n,01,Crops,\n,,01.1,Cereals\n,02,Forestry,\n",
        "A(01(01.1) 02)",
    ),
    "levels whose zeros are lost": (
        "Division,Division Title,Group,Group Title\n1,Farming,11,Nurseries\n11,Food,111,Meat\n",
        "01(011) 11(111)",
    ),
    "codes that name their rank": (
        "Code,Title\nSection A,Farming\nDivision 01,Crops\nGroup 011,Cereals\n",
        "A(01(011))",
    ),
    "codes of letters": (
        "Code,Title\nTR,Transport\nTR-RD,Road\nTR-RD-VN,Vans\nHE,Health\nHE-GP,Doctors\n",
        "TR(TR-RD(TR-RD-VN)) HE(HE-GP)",
    ),
    "merged cells": (
        """\
Category,Subcategory,Service,Description
Road,Freight,Trucking,Goods by truck.
,,Removals,Moving house.
,Passengers,Taxis,Cabs.
Rail,Freight,Bulk trains,Coal and grain.
""",
        "road(road/freight(trucking removals) passengers(taxis)) rail(rail/freight(bulk-trains))",
    ),
    "the child before its category": (
        "Service,Category\nTrucking,Road\nTaxis,Road\nBulk trains,Rail\n",
        "road(trucking taxis) rail(bulk-trains)",
    ),
    "levels from right to left": (
        "TITLE,SUBGROUP,GROUP,SECTION\nCulture,,,A\nArts,,A10,A\nOpera,A11,A10,A\nZoos,A12,A10,A\n",
        "A(A10(A11 A12))",
    ),
    "levels of labels with no header": (
        "Road,Trucking\nRoad,Taxis\nRail,Bulk trains\nRail,Trams\n",
        "road(trucking taxis) rail(bulk-trains trams)",
    ),
    "levels of labels under unknown headings": (
        "Mode,Offer\nRoad,Trucking\nRoad,Taxis\nRail,Bulk trains\nRail,Trams\n",
        "road(trucking taxis) rail(bulk-trains trams)",
    ),
    "numbers that start again under each parent": (
        "Level 1 code,Level 1 name,Level 2 code,Level 2 name\n"
        "1,Road,1,Trucking\n1,Road,2,Taxis\n2,Rail,1,Trams\n",
        "1(1.1 1.2) 2(2.1)",
    ),
    "parents by label": (
        "Term,Broader term\nRoad,\nTrucking,Road\nTaxis,road\n",
        "road(trucking taxis)",
    ),
    "pairs of parent and child, with no row for the top": (
        "Parent,Child\nTransport,Road\nTransport,Air\nRoad,Taxis\n",
        "transport(road(taxis) air)",
    ),
    "classes below owl:Thing": (
        "Class ID,Preferred Label,Obsolete,Superclass(es)\nx:1,Care,false,owl:Thing\n"
        "x:2,Dentists,false,x:1\nx:3,Leeches,true,x:1\n",
        "x:1(x:2)",
    ),
    "a pivot table with counts and totals": (
        "Category,Subcategory,Count\nRoad,Taxis,4\n,Buses,5\nRoad Total,,9\nAir,Cargo,3\n"
        "Air Total,,3\nGrand Total,,12\n",
        "road(taxis buses) air(cargo)",
    ),
    "specialties below their groupings": (
        "Code,Grouping,Classification,Specialization\n20K00X,Doctors,Allergy,\n"
        "20KA2X,Doctors,Allergy,Asthma\n31N00X,Homes,Nursing homes,\n",
        "doctors(20K00X(20KA2X)) homes(31N00X)",
    ),
    "numbered lines, some of them empty": (
        "ligne;Code;Intitulés de la nomenclature\n1;SECTION H;Transports\n2;;\n"
        "3;49;Transports terrestres\n4;49.1;Trains\n",
        "H(49(49.1))",
    ),
    "a parent's code with its title": (
        "Code,Name,Parent code\nV,Transport,\nV1,Freight,V - Transport\nW9,Air,V1 - Freight\n",
        "V(V1(W9))",
    ),
    "a group's code beside each row's own label": (
        "conceptType,iscoGroup,preferredLabel,description,code\n"
        "Job,8332,Lorry driver,Drives.,8332.1\nJob,8332,Tanker driver,Hauls fuel.,8332.2\n"
        "Job,9333,Porter,Carries.,9333.1\nJob,9333,Packer,Packs.,9333.2\n",
        "8332.1 8332.2 9333.1 9333.2",
    ),
    "definitions in the rows below the titles": (
        "Sector,,Industry,\n20,Transport,2010,Airlines\n,,,Firms that fly people for a fare.\n"
        ",,2020,Railways\n,,,Firms that run trains of any kind.\n",
        "20(2010 2020)",
    ),
    "zero for no parent": (
        "Category ID,Parent Category ID,Category Name\n5,0,Road\n53,5,Trucking\n7,NULL,Rail\n",
        "5(53) 7",
    ),
    "several parents": (
        "id,label,parent\na,Road,\nb,Rail,\nc,Piggyback,a;b\nd,Depots,a\nd,Depots,b\n",
        "a(c d) b(c d)",
    ),
    "a row for the scheme": (
        """\
URI,type,skos:prefLabel,skos:broader
ex:modes,ConceptScheme,Modes of transport,
ex:road,Concept,Road,ex:modes
ex:taxi,Concept,Taxis,ex:road
""",
        "ex:road(ex:taxi)",
    ),
    "depths in the tree's order": (
        "Level,Name\n1,Road\n2,Freight\n3,Trucking\n2,Taxis\n1,Rail\n",
        "road(freight(trucking) taxis) rail",
    ),
    "a column of paths": (
        "id,path\n7,Road\n8,Road > Freight\n9,Road > Freight > Trucking\n",
        "7(8(9))",
    ),
    "headings in an unknown language": (
        "Tunnus;Nimike;Ylempi\n7;Maantie;\n80;Rahti;7\n95;Taksit;7\n",
        "7(80 95)",
    ),
    "codes and titles with no header": (
        "49\tLand transport\n491\tRailways\n492\tBuses, trams\n",
        "49(491 492)",
    ),
    "indentation in the label column": (
        "Line,Title\n1,Road\n2,  Freight:\n3,    Trucking\n4,  Taxis\n5,Rail\n",
        "1(2(3) 4) 5",
    ),
    "a stray space before a label": ("Name,Notes\nTaxis,\n Trams,\nBuses,\n", "taxis trams buses"),
    "a tariff, with dashes and rows that have no code": (
        """\
CN code,Description
I,Animals
01,Living ones
0101,Hoofed
,- Ponies:
0101 21 00,-- For shows
0101 29,- - Other
0101 29 10,--- For work
0101 30 00,- Mules
""",
        "I(01(0101(ponies(0101 21 00 0101 29(0101 29 10)) 0101 30 00)))",
    ),
    "a column of dashes": (
        "Code,Dashes,EN\n01,,Living\n0101,,Hoofed\n,-,Ponies\n010121,--,Shows\n010130,-,Mules\n",
        "01(0101(ponies(010121) 010130))",
    ),
    "paths with strokes": (
        "id,path\n7,/Road\n8,/Road/Freight\n9,/Road/Freight/Trucking\n",
        "7(8(9))",
    ),
    "strokes that make no path": (
        "id,name\n7,Bus/coach hire\n8,Import/export agents\n9,Taxis\n",
        "7 8 9",
    ),
    "a path beside the label": (
        "Name,Category\nTrucking,Road > Freight\nVans,Road > Freight\nTrams,Rail\n",
        "road(freight(trucking vans)) rail(trams)",
    ),
    "levels that are still to be decided": (
        """\
Level 1,Level 2,Level 3
Road,Freight,Trucking
Road,Taxis,TBD
Rail,tbc,Trams
TBD,Drones,?
""",
        "road(freight(trucking) taxis) rail(trams) drones",
    ),
    "a decimal comma in codes": (
        "Code;Title\n49;Land\n49,1;Rail\n49,31;Trams\n49,3;Road\n",
        "49(49.1 49.3(49.31))",
    ),
    "whole codes with a point": (
        "Code,Title\n1.0,Road\n1.1,Freight\n1.1.1,Vans\n2.0,Rail\n",
        "1.0(1.1(1.1.1)) 2.0",
    ),
    "levels from the lowest up, with a namesake": (
        "Service,Group,Sector\nVans,Goods,Road\nTaxis,People,Road\nBuses,People,Road\n"
        "Trams,People,Rail\nOre,Bulk,Rail\n",
        "road(goods(vans) road/people(taxis buses)) rail(rail/people(trams) bulk(ore))",
    ),
    "a list under a heading": ('Label\nTaxis\n"Buses, trams"\n', "taxis buses-trams"),
}


def tree(ontology):
    def branch(concept):
        children = " ".join(map(branch, ontology.children(concept.id)))
        return f"{concept.id}({children})" if children else concept.id

    return " ".join(map(branch, ontology.roots))
